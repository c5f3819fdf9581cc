"""What the Targets tab says."""

import numpy as np
import pytest

import arowviz as av
from arowviz.frames import activations, confusion, network
from arowviz.frames.scene import Scene, settled
from arowviz.words import told_apart


def drawn(view, run):
    moment = Scene([run]).at(len(run))
    return settled(lambda: view(moment))


@pytest.fixture(scope="module")
def many():
    return av.record(av.SNoW(), av.synthetic("sparse", 2000, 0.2, classes=100, irrelevant=30))


def test_mistakes_among_pooled_classes_count_as_differing(many):
    frame, wrong = drawn(confusion.confusion, many), (many.trace.label != many.trace.prediction).sum()
    assert [key.value for key in frame.keys[:2]] == [f"{len(many) - wrong:,}", f"{wrong:,}"]
    assert frame.layers["cells"].data["shares"][0, -1] < 0  # in the colour of mistakes
    assert frame.x.ticks[30.5] == frame.y.ticks[0.5] == "others"
    assert "30 commonest of 100" in frame.subject


def test_the_pooled_cell_leads_to_a_round_that_differs(many):
    scene = Scene([many])
    for t in range(100, len(many), 400):
        entry = many.trace.loc[settled(lambda t=t: confusion.round_in_cell(scene.at(t), 30.5, 0.5))]
        assert entry.label != entry.prediction


def test_no_two_lines_of_link_growth_look_alike():
    y = np.concatenate((np.arange(25), np.repeat([0, 8, 16, 24], 5)))
    run = av.record(av.SNoW(), av.Dataset(np.ones((len(y), 3)), y))
    assert len({(key.tone, key.shape) for key in drawn(network.link_growth, run).keys}) == network.MOST_LINES


def test_naive_bayes_has_no_threshold_and_its_winner_the_longest_bar():
    frame = drawn(activations.detailed, av.record(av.SNoW(rule="bayes"), av.sample("digits")))
    assert "threshold" not in [key.label for key in frame.keys]
    assert activations.WINNER in max(frame.table.rows, key=lambda bar: bar.end - bar.start).mark
    assert {bar.start for bar in frame.table.rows} == {frame.table.low}


def test_names_that_would_look_alike_lose_what_they_share():
    names = ["talk.politics.mideast", "talk.politics.misc", "talk.religion.misc", "sci.med"]
    assert told_apart(names, 9) == ["…mideast", "…misc", "talk.rel…", "sci.med"]
    assert told_apart(["abcdefgh1", "abcdefgh2", "abcdefgh"], 5) == ["…1", "…2", "abcd…"]


def test_this_rounds_cell_is_outlined_so_that_its_count_stays_in_sight():
    run = av.record(av.AROW(), av.synthetic("sparse", 200, 0.3, classes=4))
    scene = Scene([run])
    assert not len(settled(lambda: confusion.confusion(scene.at(0))).layers["this round"].data["x"])
    for t in range(1, 200, 9):
        frame, entry = settled(lambda t=t: confusion.confusion(scene.at(t))), run.trace.loc[t]
        x, y = (frame.layers["this round"].data[side].round() for side in "xy")
        assert (np.ptp(x), np.ptp(y), frame.ring) == (1, 1, None)
        assert (frame.x.ticks[x.min() + 0.5], frame.y.ticks[y.min() + 0.5]) == (str(entry.prediction), str(entry.label))
