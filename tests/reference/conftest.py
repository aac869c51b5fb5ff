import json
from pathlib import Path

import pandas as pd
import pytest

import reference

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def delivery():
    return pd.read_csv(ROOT / "labkit/data/delivery.csv")


@pytest.fixture(scope="session")
def exact():
    return json.loads((ROOT / "tests/expected/exact.json").read_text())


@pytest.fixture(scope="session")
def formulas(exact):
    """The chapter's three models, in R's own spelling."""
    return {
        name: exact["models"][name]["formula"] for name in ("linear", "quadratic", "interaction")
    }


@pytest.fixture(scope="session")
def fits(exact, delivery):
    return {
        name: reference.fit(model["formula"], delivery, reference.chapter_prior)
        for name, model in exact["models"].items()
    }


@pytest.fixture(scope="session")
def future_day():
    return {"temp_c": 4, "rain": 1, "weekend": 1, "subsidy": 1}


@pytest.fixture(scope="session")
def two_groups():
    """Example 21.5.1, with a choice of prior variance for mu."""

    def model(v0=4):
        gammas = {"a_sigma": 2, "b_sigma": 2, "a_tau": 2, "b_tau": 2}
        return reference.HierarchicalNormal([[0, 2], [3, 5]], m0=0, v0=v0, **gammas)

    return model
