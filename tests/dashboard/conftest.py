import pytest

import arowviz as av


@pytest.fixture
def open_page():
    """A dashboard without a server. There is no event loop, so everything it does is done at once."""
    pages = []

    def open_page(*runs, **options):
        pages.append(av.Dashboard(*runs, **options))
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()
