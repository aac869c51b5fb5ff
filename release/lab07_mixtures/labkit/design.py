"""The chapter's candidate models: their terms, design matrices and prior."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]

_QUADRATIC = ("intercept", "temp_c", "temp_c^2", "rain", "weekend", "subsidy")
TERMS = {
    "linear": ("intercept", "temp_c", "rain", "weekend", "subsidy"),
    "quadratic": _QUADRATIC,
    "interaction": (*_QUADRATIC, "rain:weekend"),
    "subsidy_weekend": (*_QUADRATIC, "rain:weekend", "subsidy:weekend"),
}
PRIOR_SDS = {"intercept": 100.0, "temp_c": 6.0, "temp_c^2": 0.2}  # and 80 for any other term
PRIOR_SIGMA = 60.0


def design_matrix(days: pd.DataFrame, model: str = "quadratic") -> Array:
    """One row per day, and one column for each of TERMS[model]."""
    temp, rain, weekend, subsidy = (
        days[name].to_numpy(float) for name in ("temp_c", "rain", "weekend", "subsidy")
    )
    columns = {
        "intercept": np.ones(len(days)),
        "temp_c": temp,
        "temp_c^2": temp**2,
        "rain": rain,
        "weekend": weekend,
        "subsidy": subsidy,
        "rain:weekend": rain * weekend,
        "subsidy:weekend": subsidy * weekend,
    }
    return np.column_stack([columns[term] for term in TERMS[model]])


def chapter_prior(model: str = "quadratic") -> tuple[Array, Array, float, float]:
    """(b0, V0, a0, d0): about 500 orders, no effects, and a noise sd of about 60."""
    sds = np.array([PRIOR_SDS.get(term, 80.0) for term in TERMS[model]])
    b0 = np.zeros(len(sds))
    b0[0] = 500
    return b0, np.diag((sds / PRIOR_SIGMA) ** 2), 4.0, 3 * PRIOR_SIGMA**2
