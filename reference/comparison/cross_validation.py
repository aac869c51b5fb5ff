"""Leave-one-out densities of a conjugate regression, and its WAIC, in closed form."""

import numpy as np
from scipy import special

from reference.comparison.elpd import Elpd, Waic
from reference.prediction.distributions import StudentT
from reference.regression.conjugate import Regression
from reference.results import warn_unreliable
from reference.validation import Floats

# Removing a row by subtraction loses digits when less than this share is left.
CANCELLATION = 1e-5
FEW_RESIDUALS = (
    "With one row left out, at most one residual is left to scale the default prior by, so "
    "leave-one-out results are unreliable. Give a prior, or use fewer terms."
)


def exact_loo(model: Regression) -> Elpd:
    """LOO of a conjugate regression in closed form, in time linear in the rows.

    Parameters
    ----------
    model : Regression
        From `fit` or `fit_arrays`. Its prior is held fixed.

    Returns
    -------
    Elpd
        `pointwise` is (observation,).

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> model = ref.fit("y ~ x", data)
    >>> round(ref.exact_loo(model).elpd, 1)
    -3.8
    """
    error, scale, df, lppd = _left_out(model)
    pointwise = StudentT(np.zeros(len(error)), scale, df).logpdf(error)
    return Elpd("Exact LOO", pointwise, lppd, observations=model.design.observations())


def left_out_predictive(model: Regression) -> StudentT:
    """Each row's predictive distribution given all the other rows."""
    error, scale, df, _ = _left_out(model)
    return StudentT(model.y - error, scale, df)._labelled(model.design.labels)


def exact_waic(model: Regression) -> Waic:
    """The value that WAIC of a conjugate regression tends to as the draws grow.

    Parameters
    ----------
    model : Regression
        From `fit` or `fit_arrays`.

    Returns
    -------
    Waic
        `pointwise` is (observation,). It warns as `waic` does.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> x = np.linspace(0, 1, 60)
    >>> model = ref.fit("y ~ x", {"x": x, "y": 3 * x + np.sin(100 * x)})
    >>> round(ref.exact_waic(model).elpd)
    -67
    """
    a, (residual, leverage, lppd) = model.a_n, in_sample(model)
    # Up to a constant the log likelihood is (log t - (sqrt(t) e - sqrt(h) z)^2) / 2, with the
    # precision t ~ Gamma(a, d) and z standard normal. This is its variance.
    u = residual**2 / model.d_n
    from_precision = (special.polygamma(1, a) + a * u**2 - 2 * u) / 4
    p_waic = from_precision + a * u * leverage + leverage**2 / 2
    return Waic.of("Exact WAIC", lppd, p_waic, model.design.observations())


def _left_out(model: Regression) -> tuple[Floats, Floats, float, Floats]:
    """Each row's error when left out, that error's t scale and degrees of freedom, and lppd."""
    residual, leverage, lppd = in_sample(model)
    if model.prior_from_data and model.a_n <= 1:
        warn_unreliable([FEW_RESIDUALS])
    kept = np.maximum(1 - leverage, CANCELLATION)
    error = residual / kept
    a, d = model.a_n - 0.5, model.d_n - residual * error / 2
    fragile = (kept <= CANCELLATION) | (d < CANCELLATION * model.d_n) | (a == 0)
    scale, df = np.sqrt(np.where(fragile, 1, d) / ((a or 1) * kept)), 2 * a

    # A row can dominate a coefficient or the variance only alone, so there are few of these.
    if fragile.any():
        # The default prior's first update needs more rows than terms.
        settled = ~fragile & ((~fragile).sum() > len(model.terms))
        others, rows = model.prior, np.flatnonzero(~settled)
        if settled.any():
            others = others.update(model.X[settled], model.y[settled])
        for row in np.flatnonzero(fragile):
            rest = rows[rows != row]
            without = others.update(model.X[rest], model.y[rest]) if len(rest) else others
            alone = without.predictive(model.X[[row]])
            error[row], scale[row], df = model.y[row] - alone.location[0], alone.scale[0], alone.df
    return error, scale, df, lppd


def in_sample(model: Regression) -> tuple[Floats, Floats, Floats]:
    """Each fitted row's residual, leverage and log posterior predictive density."""
    if not isinstance(model, Regression):
        raise TypeError(f"model must come from fit or fit_arrays, got {type(model).__name__}")
    location, leverage = model.X @ model.b_n, model.posterior.leverage(model.X)
    predictive = model.posterior.student_t(location, 1 + leverage)
    return model.y - location, leverage, predictive.logpdf(model.y)
