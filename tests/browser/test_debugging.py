"""The debugger's jobs, from start to end."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import arowviz as av
from arowviz.words import number
from tests.browser.driver import server
from tests.outside import outside


def test_teach_one_update_and_rewind_it(visit, home):
    screen, run = visit(home), av.record(av.AROW(), av.synthetic("blobs", 30, seed=1))
    screen.menu("Lessons", "One AROW update")
    arithmetic, changes, steps = (
        screen.card("Arithmetic"),
        screen.card("Weights before and after"),
        run.explain(2).steps,
    )
    expect(arithmetic).to_contain_text(steps["update"][0])
    screen.choose("Motion", "slow: four stages")
    for stage in ("predict", "reveal", "update"):
        expect(arithmetic).not_to_contain_text(steps[stage][0])
        screen.button("Step forward").click()
        expect(arithmetic).to_contain_text(steps[stage][0])
    expect(changes).to_contain_text(number(run.at(2).coef_[0, 0]))
    for _ in range(4):
        screen.button("Step back").click()
    screen.expect_round(1)
    expect(changes).not_to_contain_text(number(run.at(2).coef_[0, 0]))
    expect(changes).to_contain_text(number(run.at(1).coef_[0, 0]))


@pytest.mark.parametrize("source", ["real/sentence_polarity", "sample:is-are"])
def test_find_and_correct_flipped_labels(visit, source):
    source = source if source.startswith("sample:") else outside(source)
    data = av.sample("is-are") if isinstance(source, str) else av.load(source)
    noisy = av.record(av.AROW(), data, noise=0.1).data
    worst, corrections = av.suspects(noisy).head(12), av.Corrections(noisy)
    assert (noisy.y != data.y)[worst.row].mean() > 0.5
    with server(source, "--noise", 0.1, "--learner", "arow") as url:
        screen = visit(url + "?tab=Suspects")
        expect(screen.card("Evidence")).to_contain_text(worst.text[0])
        screen.page.keyboard.type("r" * 11 + "ddu")
        expect(screen.key("Suspect rows", "decided")).to_have_text("12")
        for row, label in zip(worst.row[:11], worst.suggested[:11], strict=True):
            corrections.relabel(row, label)
        corrections.drop(worst.row[11])
        saved = pd.read_csv(io.BytesIO(screen.downloaded(screen.button("Export corrections").click)))
        assert saved[["row", "action"]].equals(
            corrections.table()[["row", "action"]].astype({"action": saved.action.dtype})
        )
        screen.button("Replay with corrections").click()
        expect(screen.readout).to_have_text(f"Round 0 of {len(data) - 1:,}")
        screen.tab("Overview")
        screen.button("Go to end").click()
        expect(screen.key("Mistakes and bound", "AROW")).to_have_text(
            number(len(av.record(av.AROW(), corrections.applied()).find()))
        )


def test_find_where_two_disagree_fork_there_and_reload(visit, home):
    screen, data = visit(home + "?learner=arow&tab=Race"), av.synthetic("blobs", 1000, 0.05)
    arow, pa = av.record(av.AROW(), data), av.record(av.PassiveAggressive(), data)
    screen.page.get_by_role("combobox").filter(has_text="Add a learner").select_option(label="Passive-aggressive")
    screen.button("Next disagreement").click()
    screen.expect_round(t := arow.disagreements(pa)[0])
    screen.tab("What if")
    screen.button("Flip label").click()
    expect(screen.key("What the fork changed", "AROW fork")).to_be_visible()
    screen.button("Go to end").click()
    extra = len(arow.fork(t, label=-data.y[t - 1]).find()) - len(arow.find())
    for _ in range(2):
        screen.expect_round(1000)
        expect(screen.key("What the fork changed", "AROW fork")).to_have_text(number(extra))
        expect(screen.page).to_have_url(re.compile("round=1000"))
        screen.page.reload()
    screen.menu("Export", "Copy as Python")
    expect(screen.page.get_by_role("dialog")).to_contain_text(f".fork({t}, label=")


def test_breakpoints_search_and_clicks(visit, home):
    screen, run = (
        visit(home + "?data=sparse&learner=arow&tab=Features&round=50&speed=500"),
        av.record(av.AROW(), av.synthetic("sparse", 1000, 0.05)),
    )
    screen.choose("Breakpoint", "use of a feature")
    screen.type("Name", "filler 77")
    screen.expect_round(t := run.next(50, "feature", "filler 77"))
    screen.choose("Breakpoint", "flipped label")
    screen.page.get_by_label("Pause there").check()
    screen.button("Play").click()
    screen.expect_round(t := run.next(t, "flipped label"))
    screen.type("Search", "CUE 3")
    screen.card("Strongest weights").get_by_text("cue 3.5").click()
    expect(screen.key("One weight's history", "cue 3.5")).to_have_text(number(run.features(t).weight["cue 3.5"]))
    screen.click_plot("One weight's history", 0.2, 0.5)
    expect(screen.readout).not_to_contain_text(f"Round {t} ")


def test_placing_points(visit, home):
    screen = visit(home + "?learner=arow&tab=What if")
    screen.button("Blank canvas").click()
    for t, (tool, across) in enumerate((("add class -1", 0.25), ("add class 1", 0.75), ("add class 1", 0.5)), 1):
        screen.choose("Click to", tool)
        screen.click_plot("Data and boundary", across, 0.3)
        expect(screen.readout).to_have_text(f"Round {t} of {t}")
    screen.choose("Click to", "relabel a point")
    screen.click_plot("Data and boundary", 0.5, 0.3)
    expect(screen.page.get_by_text("Row 2 is labelled −1")).to_be_visible()
    screen.choose("Click to", "move a point")
    screen.click_plot("Data and boundary", 0.5, 0.3)
    screen.click_plot("Data and boundary", 0.5, 0.75)
    screen.settle()
    screen.menu("Export", "Copy as Python")
    expect(screen.page.get_by_role("dialog")).to_contain_text(re.compile(r", -[01]\.\d+\]\], \[-1, 1, -1\]"))


def test_a_table_is_previewed_corrected_and_stays_text(visit, home):
    screen = visit(home)
    screen.upload(
        "pets.csv", "kind,<script>alert(1)</script>,=1+1,tame\n" + "<unk>,1.5,2.5,yes\n<b>dog</b>,0.5,3.5,no\n" * 10
    )
    expect(screen.alert).to_contain_text("not clear which column is the label")
    screen.choose("Label column", "kind")
    expect(screen.readout).to_have_text("Round 0 of 20")
    expect(screen.card("Class balance")).to_contain_text("<b>dog</b>")
    expect(screen.card("What was read")).to_contain_text("Duplicate rows18")
    screen.choose("Treat the column", "tame")
    expect(screen.page.get_by_role("combobox", name="as", exact=True)).to_have_value("category")
    screen.choose("as", "ignored")
    expect(screen.card("Columns")).to_contain_text("tameignored")
    screen.type("Share held out", "0.2")
    expect(screen.readout).to_have_text("Round 0 of 16")
    screen.button("Go to end").click()
    screen.tab("Race")
    expect(screen.key("Held-out error", "AROW")).to_have_text("0%")
    screen.tab("Features")
    expect(screen.card("Strongest weights")).to_contain_text("<script>alert(1)</script>")
    assert b'"\'=1+1"' in screen.downloaded(lambda: screen.menu("Export", "Weights at this round as CSV"))
    screen.card("One weight's history").hover()
    assert screen.downloaded(screen.card("One weight's history").get_by_label("Save as PDF").click).startswith(b"%PDF")
    saved = screen.downloaded(lambda: screen.menu("Export", "Save run"))
    other = visit(home)
    other.upload("run.arowviz", saved)
    expect(other.readout).to_have_text("Round 0 of 16")


def test_a_sweeps_mark_opens_its_run(visit, home):
    screen = visit(home + "?tab=Experiments")
    screen.button("Run").click()
    expect(screen.card("Mean ranks")).to_contain_text("PA-I")
    screen.settle()
    found = pd.read_csv(io.BytesIO(screen.downloaded(screen.button("Runs as CSV").click)))
    screen.click_plot("Noise by setting", 0.9, 0.1)
    expect(screen.readout).to_have_text("Round 0 of 700")
    expect(screen.page.get_by_role("textbox", name="r", exact=True)).to_have_value("1000")
    screen.button("Go to end").click()
    counts = found.query("r == 1000 and noise == 0.2").mistakes
    expect(screen.key("Mistakes and bound", "AROW")).to_have_text(re.compile(f"^({'|'.join(map(str, counts))})$"))
