"""A formula's left side as a function of its column, so that densities can change scale."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


def log_jacobian(spec: Any, frame: "DataFrame", column: str) -> Floats | None:
    """log |d response / d column| at each row; None unless it is smooth and monotone there.

    The derivative is Im f(y + ih) / h, which is exact to rounding for a tiny h. Functions with a
    corner or a step, such as abs and floor, refuse complex numbers or give a derivative of zero.
    """
    values = frame[column].to_numpy(np.float64)

    def slope(relative_step: float) -> Floats:
        step = relative_step * np.where(values == 0, 1, np.abs(values))
        moved = spec.get_model_matrix(frame.assign(**{column: values + 1j * step}), context={})
        return np.asarray(np.asarray(moved)[:, 0].imag / step)

    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            slopes, again = slope(1e-20), slope(1e-30)
    except Exception:  # The formula may call anything, and whatever fails has no known derivative.
        return None
    # The two steps disagree where the derivative is really zero or infinite, as for sqrt at 0.
    if not np.allclose(slopes, again, atol=0) or not ((slopes > 0).all() or (slopes < 0).all()):
        return None
    return np.log(np.abs(slopes))
