import pytest
from terms import Synthetic


@pytest.fixture
def term(tmp_path, monkeypatch):
    """Makes a course with this many labs."""
    return lambda labs, settings="": Synthetic(tmp_path, monkeypatch, labs, settings)
