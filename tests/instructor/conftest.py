import pytest
from week import Tiny


@pytest.fixture
def tiny(tmp_path, bench):
    return Tiny(tmp_path / "course", bench)
