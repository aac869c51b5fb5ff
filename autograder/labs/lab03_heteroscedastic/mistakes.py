"""Known mistakes in Lab 3, each as an edit to the model answer."""

from . import test_tasks as task

SWAPPED = (
    "The two groups are swapped",
    "Entry 0 belongs to the dry nights and entry 1 to the rainy ones, just as `rain` is 0 or 1. "
    "Swapped, the quiet nights get the large noise. Try a case with a single rainy night.",
)
PLUG_IN = (
    "Posterior means are used in place of the draws",
    "Averaging the draws first treats the parameters as known, so the predictions come out too "
    "narrow. Work out the quantity for each draw, with that draw's own means and sds.",
)

WEIGHTS = "1 / np.asarray(variances)[rain]"
task.coefficients.mistake(
    "Nights are weighted by 1 / sigma",
    "Information adds up as precision, which is one over the variance. A night with twice the sd "
    "counts a quarter as much, not half. `variances` already holds the squares.",
    {WEIGHTS: "1 / np.sqrt(variances[rain])"},
)
task.coefficients.mistake(*SWAPPED, {WEIGHTS: "1 / variances[1 - rain]"})
task.coefficients.mistake(
    "The prior's sds are used as variances",
    "`sd0` is in the units of the coefficients. The prior's precision, like a night's, is one "
    "over a variance.",
    {'prior["sd0"] ** 2': 'prior["sd0"]'},
)
task.coefficients.mistake(
    "The prior mean is left out",
    "The conditional mean is a compromise between the data and `b0`. With the prior's precision "
    "but not its mean, you shrink every coefficient towards zero, the intercept too.",
    {'prior_precision * prior["b0"] + ': ""},
)
task.coefficients.mistake(
    "The precision matrix is returned as the covariance",
    "The sum of the prior's and the data's terms grows with every night, so it is a precision. "
    "A covariance must shrink as nights are added.",
    {"return mean, covariance": "return mean, np.linalg.inv(covariance)"},
)

task.noise.mistake(
    "The total number of nights is used for each group",
    "A rainy night says nothing about the dry variance. If the shape counts all nights while "
    "the scale sums only one group's residuals, both variances come out far too small.",
    {"counts / 2": "np.full(2, len(y)) / 2"},
)
task.noise.mistake(*SWAPPED, {"[rain == 0, rain == 1]": "[rain == 1, rain == 0]"})
task.noise.mistake(
    "The halves are left out",
    "Each night's normal density brings the variance to the power -1/2, and half its squared "
    "residual in the exponent. Without the halves every night counts twice: the centre is about "
    "right, but the posterior is too sure.",
    {"counts / 2": "counts", "squares / 2": "squares"},
)
task.noise.mistake(
    "The prior is left out",
    "The nights add to the prior's shape and scale, and do not replace them. A group with no "
    "nights should get its prior back.",
    {'prior["a0"] + ': "", 'prior["d0"] + ': ""},
)

NEW_BETA = "mean + np.linalg.cholesky(covariance) @ rng.standard_normal(len(mean))"
NEW_VARIANCES = "scales / rng.gamma(shapes)"
task.sweep.mistake(
    "The second update uses the stale state",
    "Both conditionals were worked out from the state that came in. Each histogram then looks "
    "right, but the new coefficients and the new variances do not belong together. The second "
    "update must see what the first has just drawn.",
    {"variance_conditional(beta,": "variance_conditional(old_beta,", "": "old_beta = beta"},
)
task.sweep.mistake(
    "The conditional mean of beta is used in place of a draw",
    "Stepping to the centre of each conditional is a search for one point, and it soon stops "
    "moving. A sampler has to scatter by the whole conditional covariance.",
    {NEW_BETA: "mean"},
)
task.sweep.mistake(
    "The conditional means of the variances are used in place of draws",
    "The variances then move only because beta does, and their posterior comes out far too "
    "narrow. Each one has to be drawn from its inverse gamma.",
    {NEW_VARIANCES: "scales / (shapes - 1)"},
)
task.sweep.mistake(
    "The gamma's rate is passed as its scale",
    "The scale of an inverse gamma is the rate of the gamma behind it, and NumPy's gamma takes "
    "a scale, which is one over the rate. Check the size: a drawn variance should be near "
    "scale / shape.",
    {NEW_VARIANCES: "1 / rng.gamma(shapes, scales)"},
)
task.sweep.mistake(
    "The coefficients are drawn independently",
    "The diagonal of the covariance matrix gives each coefficient the right spread, but a high "
    "intercept has to come with a lower slope. Without that link the fitted means are far off, "
    "and the variances grow to absorb the error.",
    {NEW_BETA: "rng.normal(mean, np.sqrt(np.diag(covariance)))"},
)
task.sweep.equivalent(
    f"{NEW_BETA} -> {NEW_BETA.replace('+', '-')}", "Normal noise is symmetric about zero."
)

task.chain.mistake(
    "The warm-up is kept",
    "The first sweeps still remember the start, and are not draws from the posterior. Run "
    "`n_warmup` sweeps first, and keep only those that follow.",
    {"betas[n_warmup:]": "betas[:n_draws]", "sigmas[n_warmup:]": "sigmas[:n_draws]"},
)
task.chain.mistake(
    "Every sweep restarts from the starting state",
    "One sweep only moves towards the posterior. The chain gets there because each sweep begins "
    "where the last one ended, so the new state has to replace the old.",
    {
        "gibbs_sweep(beta, variances,": "gibbs_sweep(*start,",
        "": "start = beta, variances",
    },
)
task.chain.mistake(
    "The chain stops advancing after the warm-up",
    "Every kept draw is one sweep from the same state, so together they describe one conditional "
    "and not the posterior. Each kept sweep's result must become the next one's start.",
    {
        "beta, variances = gibbs_sweep(beta, variances,": "beta, variances = gibbs_sweep(*start,",
        "betas.append(beta)": "betas.append(beta)\n"
        "        start = (beta, variances) if len(betas) <= n_warmup else start",
        "": "start = beta, variances",
    },
)
task.chain.mistake(
    "The state is stored before the sweep",
    "Every kept state is one sweep too early, so with no warm-up the start itself counts as a "
    "draw. Sweep first, and then store.",
    {
        "betas, sigmas = [], []": "betas, sigmas = [beta], [np.sqrt(variances)]",
        "n_warmup + n_draws": "n_warmup + n_draws - 1",
    },
)
task.chain.mistake(
    "One sweep too many is discarded",
    "Counting from 0, the warm-up's sweeps are those before number `n_warmup`. With no warm-up, "
    "the result of the very first sweep is kept.",
    {"": "n_warmup += 1"},
)
task.chain.mistake(
    "Variances are returned in place of standard deviations",
    "The sweep works with variances, but the later tasks need sds, in orders. Convert what you "
    "store, and leave the state itself as it is.",
    {"np.sqrt(variances)": "variances"},
)

task.nights.mistake(*SWAPPED, {"sigmas[:, rain]": "sigmas[:, 1 - rain]"})
task.nights.mistake(
    *PLUG_IN, {"sigmas[:, rain]": "np.tile(sigmas.mean(axis=0)[rain], (len(sigmas), 1))"}
)

ORDERS = "rng.normal(mu, sd)"
task.gaps.mistake(*PLUG_IN, {ORDERS: "rng.normal(mu.mean(axis=0), sd.mean(axis=0), mu.shape)"})
task.gaps.mistake(
    "The nights get no noise of their own",
    "These are the gaps between the spreads of the means. They are also what you get from one "
    "random number per data set, which only shifts each group. Every night of every data set "
    "needs its own noise.",
    {ORDERS: "mu"},
)
task.gaps.mistake(
    "The divisor n_g is used in the standard deviations",
    "NumPy divides by n_g unless told otherwise, and pandas by n_g - 1. The replicated statistic "
    "must be the very one that is computed on the data, and in small groups the two differ.",
    {
        "rainy.std(axis=1, ddof=1)": "rainy.std(axis=1)",
        "dry.std(axis=1, ddof=1)": "dry.std(axis=1)",
    },
)

AVERAGE = "special.logsumexp(logs, axis=0) - np.log(len(logs))"
task.density.mistake(
    "The mean of the logs instead of the log of the mean",
    "The forecast is the average of the draws' densities, so average first and take the log "
    "last. The mean of the logs is always lower, and punishes a model for being uncertain.",
    {AVERAGE: "logs.mean(axis=0)"},
)
task.density.mistake(
    "The densities are summed but not averaged",
    "`logsumexp` gives the log of a sum. A score that rises with the number of draws cannot be "
    "right: divide by that number, on the log scale.",
    {" - np.log(len(logs))": ""},
)
task.density.mistake(
    "The densities underflow",
    "The formula is right, but far out every density rounds to 0 and its log is minus infinity. "
    "Stay on the log scale while you average.",
    {AVERAGE: "np.log(np.exp(logs).mean(axis=0))"},
)

BELOW = "stats.norm.cdf(y, mu, sd).mean(axis=0)"
task.coverage.mistake(
    "The interval is for the mean, not for the night",
    "The spread of `mu` over draws says how well the average night is known. A real night adds "
    "its own noise, so its interval is much wider.",
    {BELOW: "(mu < y).mean(axis=0)"},
)
task.coverage.mistake(
    "Each tail gets the whole of 1 - level",
    "A central 90% interval leaves out 10% in all, which is 5% on each side. Cutting at 0.1 and "
    "0.9 gives an 80% interval.",
    {"level / 2": "level - 0.5"},
)
task.coverage.mistake(*PLUG_IN, {BELOW: "stats.norm.cdf(y, mu.mean(axis=0), sd.mean(axis=0))"})
task.coverage.equivalent("stats.norm.cdf -> stats.norm.sf", "A central interval is symmetric in u.")
task.coverage.equivalent(
    "np.abs(below - 0.5) <= level / 2 -> np.abs(below - 0.5) < level / 2",
    "A night exactly on the edge has probability zero.",
)
