import gc
import random
import threading
import time
from urllib.parse import parse_qs

import panel as pn
import pytest

import arowviz as av
from arowviz.dashboard.address import to_query
from arowviz.dashboard.code import python_code
from arowviz.dashboard.tabs import TABS
from arowviz.runs.breakpoints import Breakpoint
from tests.data.test_tables import CLEAN

ADDRESSES = [
    "data=three&rows=77&noise=0.2&seed=3&shuffle=True&learner=arow:r=3&learner=pa&learner=pa&fork=2:9:label=b&fork=2:20:C=0.1",
    "data=sample:digits&class=3&class=5&class=8&versus=5&held_out=0.25&noise=0.1&learner=snow&fork=0:30:drop",
    "data=file:fruit.csv&label=colour&kind=note=ignored&scale=none",
    "data=line&learner=arow-regressor&fork=0:5:label=2.5",
]


def traces(page):
    return [run.trace.to_csv() for run in page.recorder.runs.values()]


def wait_for(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def rebuilt(page):
    names = {}
    exec(python_code(list(page.recorder.runs)), names)
    return [run.trace.to_csv() for name, run in names.items() if name.startswith("run")]


@pytest.mark.parametrize("address", ADDRESSES)
def test_the_address_and_the_code_rebuild_the_runs(address, open_page, write):
    folder = write("fruit.csv", CLEAN).parent
    page, again = open_page(folders=[folder]), open_page(folders=[folder])
    first = traces(page)
    page.go(parse_qs(address))
    again.go(to_query(list(page.recorder.runs), page._first, [folder]))
    assert not page.recorder.error and first != traces(page) == traces(again) == rebuilt(page)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("rows=99999999999", "rows in the address"),
        ("data=file:/etc/passwd", "under the folders named"),
        ("data=nope", "no data called"),
        ("data=disjunction&rows=10000000", "makes up to"),
        ("rows=10000000&learner=arow:passes=1000", "the dashboard's limit"),
        ("learner=arow:r=-1", "above 0"),
        ("learner=arow&" * 7, "at most 6"),
        ("fork=0:99999:drop", "no round 99,999"),
        ("fork=x", "a fork is written"),
        ("tab=Nope", "no tab called"),
        ("round=-4", "round in the address"),
        ("class=7", "no class 7"),
    ],
)
def test_a_bad_address_gets_a_message_and_keeps_the_runs(address, message, open_page):
    page = open_page()
    before = traces(page)
    page.go(parse_qs(address))
    assert message in page.recorder.error and traces(page) == before


def test_corrections_are_replayed_and_copied(open_page):
    page = open_page()
    page.open("Suspects")
    for key in "rrdku":
        page._handle({"key": key})
    tab = page.tabs["Suspects"]
    tab._replay()
    run = next(iter(page.recorder.runs.values()))
    assert (len(run), run.trace.flipped.sum()) == (
        999,
        av.record(av.AROW(), tab.review.verdicts.data).trace.flipped.sum() - 3,
    )
    assert len(tab.review.corrections.history) == 3 and traces(page) == rebuilt(page)
    page.recorder.change_feed(seed=5)
    assert "corrections were of the old rows" in page.recorder.error


def test_playback_pauses_at_a_breakpoint():
    run = av.record(av.AROW(), av.synthetic("separable", 2000))
    playhead = av.Playhead(run, speed=10_000, round=3, until=Breakpoint("above", "margin", 2.0))
    playhead.playing = True
    playhead.tick(time.monotonic() + 1)
    assert (playhead.round, playhead.playing) == (run.next(3, "above", "margin", 2.0), False)


def test_views_share_a_playhead_that_follows_a_stream_until_it_is_closed(open_page):
    gc.collect()
    threads, data, run = set(threading.enumerate()), av.synthetic("blobs", 3000), av.record(av.AROW(), memory=100_000)
    page = open_page(run)
    view = av.View(page.playhead, "error")
    run.extend(data.take(range(100)))
    assert wait_for(lambda: view.shown.curtain == page.playhead.round == 100)
    page.playhead.round = 40
    run.extend(data.take(range(100, 200)))
    assert wait_for(lambda: page.playhead.total == 200) and page.playhead.round == 40
    page.playhead.round = 200
    run.extend(data.take(range(200, 3000)))
    assert wait_for(lambda: view.shown.curtain == 3000) and view.shown.x.low == run.first_round - 1 > 2000
    page.close()
    assert wait_for(lambda: set(threading.enumerate()) <= threads) and not run.watchers


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_over_every_control(seed, open_page, caplog):
    page, rng = open_page(), random.Random(seed)
    texts = ["0", "1", "2", "0.3", "30", "-1", "", "x1", "a, b", "<b>"]
    for _ in range(50):
        if rng.random() < 0.3:
            page.open(rng.choice(list(TABS)))
        parts = (page.shell.sidebar, page.shell.tools, page.shell.body)
        widgets = [w for part in parts for w in part.select() if hasattr(w, "label") and w.visible and not w.disabled]
        widget = rng.choice(widgets)
        if hasattr(widget, "clicks"):
            widget.clicks += 1
        elif getattr(widget, "options", None):
            offline = [label for label in widget.labels if "download" not in label and "pair" not in label]
            widget.value = widget.values[widget.labels.index(rng.choice(offline))]
        elif hasattr(widget, "placeholder"):
            widget.value = rng.choice(texts)
        page.playhead.seek(rng.random() * page.playhead.total)
        page.playhead.focus = rng.randrange(3)
        view = rng.choice(page.tabs[page.shell.tab].views)
        if view.shown.x:
            view.on_tap(*(rng.uniform(axis.low, axis.high) for axis in (view.shown.x, view.shown.y)))
        assert [track.run for track in page.playhead.scene.tracks] == [run.tape for run in page.recorder.runs.values()]
    assert not caplog.records


UNCLEAR = "a,x,b\n" + "".join(f"{'pq'[i % 2]},{i}.5,{'rs'[i // 3 % 2]}\n" for i in range(60))


@pytest.mark.parametrize("typed", [False, True])
def test_a_file_that_awaits_an_answer_keeps_its_held_out_share(typed, open_page, write):
    page = open_page(folders=[write("unclear.csv", UNCLEAR).parent])
    page.go(parse_qs("tab=Data&data=file:unclear.csv" + ("" if typed else "&held_out=0.2")))
    tab = page.tabs["Data"]
    if typed:
        tab._held_out.view.value = "0.2"
    assert tab._held_out.view.value == "0.2"
    tab._reading["label"].widget.value = "a"
    run = page.recorder.runs[page.recorder.shown]
    assert (len(run.data), len(run.tape.test)) == (48, 12)


def test_the_sidebar_has_the_notes_of_a_stream_that_begins_later(open_page):
    def sidebar():
        return " ".join(pane.object for pane in page.shell.sidebar.select(pn.pane.HTML))

    run = av.record(av.AROW())
    page = open_page(run)
    run.extend(av.synthetic("blobs", 50))
    assert wait_for(lambda: page.playhead.total == 50)
    assert "Covariance is full" in run.notes[0] and wait_for(lambda: "Covariance is full" in sidebar())


def test_a_comparator_can_be_typed_in_order_or_by_name(open_page):
    page = open_page(av.record(av.AROW(), av.Dataset([{"a=b": 1, "c": 2}, {"c": 1, "d": 1}] * 5, [0, 1] * 5)))
    page.open("Bound")
    box = next(box for box in page.tabs["Bound"].tools.select(pn.widgets.TextInput) if box.name == "Weights")
    for text, error in [
        ("e=1", "no feature called 'e'"),
        ("−1, 0, 2", ""),
        ("1 x", "must be numbers"),
        ("d=2, a=b=-1", ""),
    ]:
        box.value = text
        assert error in page.recorder.error and bool(error) == bool(page.recorder.error)
        assert error or page.playhead.chosen.comparator.u == ((-1, 0, 2),)
