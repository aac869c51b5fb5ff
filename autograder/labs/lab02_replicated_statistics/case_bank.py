"""The cities from which Lab 2's cases are dealt. `bayeslab bank lab02` writes them."""

from typing import Any

import numpy as np
from scipy import signal

from autograder.rule import Generator
from labkit.lab02_case import FAULTS, table

from .case_solutions import classical_scores
from .test_case import analyse, case, size_of

NIGHTS = 200
DEALT = (0.8, 0), (0.8, 60), (1.25, 0), (1.25, 60)


def noise_with(fault: str, temp_c: Any, subsidy: Any, rng: Generator) -> Any:
    noise = rng.standard_normal(NIGHTS)
    match fault:
        case "echo":
            return signal.lfilter([0.9], [1, -rng.uniform(0.4, 0.55)], noise)
        case "growth":
            return noise + rng.uniform(0.6, 0.8) * np.linspace(-1, 1, NIGHTS)
        case "hangover":
            return noise - rng.uniform(0.8, 1.1) * np.r_[0, subsidy[:-1]]
        case "heat":
            return noise * np.interp(temp_c, [-3, 4], [0.72, 1.28])
    noise[rng.choice(NIGHTS, 4, replace=False)] = rng.uniform(4, 6.5, 4)
    return 0.85 * noise


def _only(fault: str, scores: dict[str, float], above: float, below: float) -> bool:
    others = [abs(score) for name, score in scores.items() if name != fault]
    return scores[fault] > above and max(others) < below


@case.bank(size=150)
def entry(rng: Generator) -> dict[str, Any]:
    # The fault is kept through rejections, or those that pass easily would be the best guess.
    fault = FAULTS[rng.integers(len(FAULTS))]
    sigma = 36 * 4 ** rng.random()  # over a wide range, so that no one size is a good guess
    while True:
        temp_c, weekend = rng.integers(-10, 11, NIGHTS), np.arange(NIGHTS) % 7 >= 5
        rain, subsidy = rng.random((2, NIGHTS)) < [[0.45], [0.35]]
        conditions = np.array([temp_c, rain, weekend, subsidy])
        effects = 7 * temp_c - 0.25 * temp_c**2 + rng.uniform(45, 85, 3) @ conditions[1:]
        orders = (320 + effects + sigma * (3 + noise_with(fault, temp_c, subsidy, rng))).round()
        nights = table(orders, conditions)
        if orders.min() < 150 or not _only(fault, classical_scores(nights), 4, 1.6):
            continue
        facts = analyse(nights)
        # The fitted means must matter, or measuring the orders themselves would do as well.
        raw = size_of(fault, nights, orders - orders.mean())
        needs_residuals = abs(raw - facts.size) > 4 + 0.03 * facts.size
        # The prior stays as it is when the orders are dealt, so try the ends of their range.
        ends = (table(scale * orders + shift, conditions) for scale, shift in DEALT)
        if needs_residuals and all(_only(fault, analyse(one).scores, 4.4, 1.6) for one in ends):
            return {"orders": orders.astype(np.int16), "conditions": conditions.astype(np.int8)}
