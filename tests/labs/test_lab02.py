"""Lab 2's model answers against R's values, for the numbers that its text and rubrics quote."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from examining import model_namespace

from labkit import load_delivery
from labkit.design import design_matrix
from labkit.model import fit

EXACT = json.loads((Path(__file__).parents[1] / "expected" / "exact.json").read_text())
CHECKS = EXACT["ppc_simulated"]["quadratic"]
DAYS = load_delivery()
X, Y, RAIN = design_matrix(DAYS), DAYS["orders"].to_numpy(float), DAYS["rain"].to_numpy()
REPLICATES = 20_000


@pytest.fixture(scope="module")
def model(bench):
    return SimpleNamespace(**model_namespace(bench.lab("lab02_replicated_statistics")))


@pytest.fixture(scope="module")
def replicates(model):
    return model.replicate(fit(DAYS).draw, X, REPLICATES, np.random.default_rng(0))


def agrees(share, from_r):
    variance = from_r * (1 - from_r) * (1 / REPLICATES + 1 / EXACT["ppc_simulated"]["draws"])
    return abs(share - from_r) < 4 * np.sqrt(variance)


@pytest.mark.parametrize(
    ("name", "function", "arguments"),
    [
        ("max", "busiest_night", ()),
        ("rainy_q90", "rainy_quantile", (RAIN, 0.9)),
        ("consecutive_peak_pairs", "peak_pairs", (700,)),
        ("rainy_minus_dry_sd", "sd_gap", (RAIN,)),
    ],
)
def test_checks(model, replicates, name, function, arguments):
    statistic = getattr(model, function)
    replicated, real = model.both_values(lambda y: statistic(y, *arguments), replicates, Y)
    assert real == pytest.approx(CHECKS[name]["observed"])
    assert agrees(model.p_value(replicated, real), CHECKS[name]["p_value"])
    assert agrees(np.mean(replicated > real), CHECKS[name]["p_strictly_greater"])


def test_redrawing_each_night_loses_half_the_variance_of_the_average(replicates):
    V = np.array(EXACT["models"]["quadratic"]["V_n"])
    noise = EXACT["models"]["quadratic"]["future_day"]["variance_from_noise"]
    shared = noise * np.mean(np.eye(len(X)) + X @ V @ X.T)
    assert replicates.mean(axis=1).var() == pytest.approx(shared, rel=6 / np.sqrt(REPLICATES))
    assert round(replicates.var(axis=0).mean() / len(X) / shared, 1) == 0.5


def test_residuals_and_misses():
    means = X @ list(EXACT["models"]["quadratic"]["b_n"].values())
    assert means.max() < 720
    assert [round((Y - means)[group == RAIN].std(ddof=1)) for group in (0, 1)] == [47, 68]
    miss = np.abs(Y - X @ fit(DAYS[:20]).b)
    assert (round(miss[:20].mean()), round(miss[20:].mean())) == (46, 62)
