import pytest


@pytest.fixture(scope="module")
def browser():
    from browsing import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def school(tiny, bench):
    from students import School

    return School(tiny, bench.sandbox)
