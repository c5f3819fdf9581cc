import pytest

from tests.browser.driver import Screen, chromium, server


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def home():
    """The address of a server started without arguments."""
    with server() as url:
        yield url


@pytest.fixture
def visit(browser):
    """Open an address. The test fails on any console error or outside request."""
    screens = []

    def visit(url, **options):
        screens.append(Screen(browser, url, **options))
        return screens[-1]

    yield visit
    for screen in screens:
        screen.page.close()
    assert [fault for screen in screens for fault in screen.faults] == []
