import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import arowviz as av
from arowviz.words import number
from tests.browser.driver import server
from tests.outside import outside

FIRST_RUN = (av.AROW(), av.synthetic("blobs", 1000, 0.05))


def assert_shows_the_librarys_numbers(screen, run, t):
    screen.expect_round(t)
    entry, bound = run.trace.loc[t], run.bound().loc[t]
    expect(screen.key("Margin", "this round")).to_have_text(number(entry.margin))
    expect(screen.key("Confidence", "this round")).to_have_text(number(entry.variance))
    expect(screen.key("Mistakes and bound", "AROW")).to_have_text(number(bound.mistakes))
    expect(screen.key("Mistakes and bound", "+ hinge")).to_have_text(number(bound.hinge))
    expect(screen.card("Per-target activations")).to_contain_text(number(run.activations(t).activation.iloc[1]))


def assert_every_view_moves(screen):
    cards = screen.page.get_by_role("region")
    expect(cards).to_have_count(6)
    screen.button("Step forward").click()
    screen.expect_round(1)
    before = [card.screenshot() for card in cards.all()]
    screen.play_past(30)
    assert all(card.screenshot() != old for card, old in zip(cards.all(), before, strict=True))


def test_play_pause_step_back_and_seek(visit, home):
    screen, run = visit(home), av.record(*FIRST_RUN)
    assert_every_view_moves(screen)
    paused = screen.round
    assert_shows_the_librarys_numbers(screen, run, paused)
    screen.button("Step back").click()
    assert_shows_the_librarys_numbers(screen, run, paused - 1)
    screen.seek(0.6)
    expect(screen.readout).not_to_contain_text(f"Round {paused - 1} ")
    assert abs(screen.round - 600) < 5
    assert_shows_the_librarys_numbers(screen, run, screen.round)
    for key, t in (("End", 1000), ("ArrowLeft", 999), ("Home", 0)):
        screen.page.keyboard.press(key)
        screen.expect_round(t)


def test_the_overview_fits_a_laptop(visit, home):
    for card in visit(home).page.get_by_role("region").all():
        box = card.bounding_box()
        assert box["x"] + box["width"] <= 1366 and box["y"] + box["height"] <= 768


@pytest.mark.parametrize("name", ["dna.scale", "a1a"])
def test_real_files_play(visit, name):
    path = outside(f"real/libsvm/{name}")
    with server(path) as url:
        screen = visit(url)
        assert_every_view_moves(screen)
        assert_shows_the_librarys_numbers(screen, av.record(av.AROW(), av.load(path)), screen.round)


def test_a_new_setting_keeps_the_cursor_and_a_bad_one_keeps_the_run(visit, home):
    screen, run = visit(home + "?round=40"), av.record(av.AROW(r=25), FIRST_RUN[1])
    screen.type("r", "25")
    assert_shows_the_librarys_numbers(screen, run, 40)
    screen.type("r", "-1")
    expect(screen.alert).to_contain_text("must be a number above 0")
    screen.upload("bad.svm", "1 1:2\n-1 2:x\n")
    expect(screen.alert).to_contain_text("line 2")
    assert_shows_the_librarys_numbers(screen, run, 40)


def test_recording_can_be_cancelled(visit, home):
    screen = visit(home + "?round=7")
    screen.type("Rows", "10000000")
    screen.button("Cancel").click()
    expect(screen.page.get_by_role("textbox", name="Rows")).to_have_value("1000")
    expect(screen.readout).to_have_text("Round 7 of 1,000")


def test_other_tabs_follow_the_cursor(visit, home):
    screen, run = visit(home + "?round=300"), av.record(*FIRST_RUN)
    screen.tab("Confidence")
    expect(screen.key("Weight space", "mean")).to_have_text(", ".join(map(number, run.at(300).coef_[0])))
    screen.tab("Bound")
    screen.choose("Comparator", "True weights")
    expect(screen.key("Mistakes and bound", "bound")).to_have_text(number(run.bound("true").bound[300]))
    screen.tab("Targets")
    screen.click_plot("Confusion", 0.75, 0.25)
    expect(screen.readout).not_to_contain_text("Round 300 ")
    assert run.trace.loc[screen.round, ["label", "prediction"]].tolist() == [-1, 1]


def test_paths_open_only_under_the_folders_named(visit, write):
    inside, secret = write("open/rows.svm", "1 1:2\n-1 2:1\n"), write("secret.svm", "1 1:1\n")
    (inside.parent / "link.svm").symlink_to(secret)
    with server("--allow", inside.parent) as url:
        screen = visit(url)
        for path in (secret, "../secret.svm", "link.svm"):
            screen.type("Path", str(path))
            expect(screen.alert).to_contain_text("under the folders named at launch")
            screen.button("Dismiss").click()
        screen.type("Path", "rows.svm")
        expect(screen.readout).to_have_text("Round 0 of 2")


def test_the_server_listens_on_one_address(home):
    # The port could not be taken on another loopback address if the server held it on all of them.
    with socket.socket() as probe:
        probe.bind(("127.0.0.2", urlsplit(home).port))
        assert probe.getsockname()[0] == "127.0.0.2"


def test_panel_serve_plays_and_opens_no_path(visit):
    app = Path(__file__).parents[2] / "apps" / "dashboard.py"
    with server("serve", app, "--address", "127.0.0.1", module="panel") as url:
        screen = visit(url + "dashboard")
        screen.play_past(5)
        expect(screen.page.get_by_role("textbox", name="Path")).to_have_count(0)


def test_a_recording_that_ends_while_the_page_loads_is_shown(browser, home):
    late = []

    def delay_being_ready(socket):
        upstream = socket.connect_to_server()
        socket.on_message(
            lambda message: (
                late.append((upstream, message)) if late or "PATCH-DOC" in message else upstream.send(message)
            )
        )

    page = browser.new_page()
    page.route_web_socket(lambda _: True, delay_being_ready)
    page.goto(home + "?rows=2000000")
    page.wait_for_timeout(6000)
    for upstream, message in late:
        upstream.send(message)
    expect(page.get_by_text("Round 0 of 2,000,000")).to_be_visible()
    page.close()
