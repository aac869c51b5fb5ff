"""Known mistakes in Lab 9, each as an edit to the model answer."""

from . import test_tasks as task

PRECISION_FOR_VARIANCE = (
    "The precision is returned in place of the variance",
    "The sum of the precisions grows with every observation, and a variance must shrink. The "
    "task asks for one over that sum.",
)

task.theta.mistake(*PRECISION_FOR_VARIANCE, {"1 / precisions": "precisions"})
task.theta.mistake(
    "Each group's average counts as one observation",
    "An average of n observations has n times the precision of one. Large groups should be "
    "shrunk less than small ones, so each group's size has to appear.",
    {"lam * sizes": "lam * np.ones(len(groups))", "y.sum()": "y.mean()"},
)
task.theta.mistake(
    "The total number of observations is used for every group",
    "Given mu and the precisions, a group learns only from its own observations. Weigh its "
    "average by its own size.",
    {"lam * sizes": "lam * np.full(len(groups), sizes.sum())", "y.sum()": "y.mean() * sizes.sum()"},
)

task.mu.mistake(*PRECISION_FOR_VARIANCE, {"1 / precision": "precision"})
task.mu.mistake(
    "The prior mean is left out",
    "The worked example has m0 = 0, which hides this. The prior counts like one more "
    "observation, at m0 and with precision 1 / v0.",
    {'prior["m0"] / prior["v0"] + ': ""},
)
task.mu.mistake(
    "v0 is taken for a standard deviation",
    "v0 is already a variance, so the prior's precision is 1 / v0 with no square.",
    {"": 'prior = prior | {"v0": prior["v0"] ** 2}'},
)

task.precisions.mistake(
    "The factor of one half is left out of the rates",
    "A normal density has half the squared distance in its exponent. With whole squares, both "
    "precisions come out about half as large as they should.",
    {"within / 2": "within", "between / 2": "between"},
)
task.precisions.mistake(
    "Residuals are taken from the groups' averages",
    "A full conditional holds the other unknowns at their current values. The observations "
    "scatter around theta, which is not the group's average, and that gap is part of the sum.",
    {"y - centre": "y - y.mean()"},
)
task.precisions.mistake(
    "The group effects are centred to sum to zero",
    "The group means scatter independently around mu, and their own average need not equal it. "
    "Measuring from that average forces the effects to sum to zero, which is another model.",
    {"(theta) - mu": "(theta) - np.mean(theta)"},
)
task.precisions.mistake(
    "omega's shape counts observations instead of groups",
    "omega describes how group means scatter, and there is one of those per group however many "
    "observations each holds.",
    {"len(groups) / 2": "n_observations / 2"},
)
PAIRED = "zip(groups, theta, strict=True)"
for mutant in (f"{PAIRED} -> zip(groups, theta)", "True -> False"):
    task.precisions.equivalent(mutant, "There is always one theta for each group.")
task.precisions.equivalent(
    f"{PAIRED} -> zip(theta, groups, strict=True)", "A squared difference is symmetric."
)

NEW_THETA = "rng.normal(means, np.sqrt(variances))"
NEW_MU = "rng.normal(mean, np.sqrt(variance))"
NEW_PRECISIONS = "rng.gamma(shape, 1 / rate)"
task.sweep.mistake(
    "Every update uses the stale state",
    "All the conditionals were worked out from the state that came in. Each histogram can look "
    "right, while the new values do not belong together. Work out each conditional just before "
    "its draw, from the newest values.",
    {
        "mu_conditional(theta,": "mu_conditional(old[0],",
        "precision_conditionals(theta, mu,": "precision_conditionals(*old,",
        "": "old = theta, mu",
    },
)
task.sweep.mistake(
    "The precisions are drawn given the stale means",
    "The normal updates are right, but the gamma conditionals were worked out before theta and "
    "mu changed. The precisions then fit the old means, not those that are returned with them.",
    {"precision_conditionals(theta, mu,": "precision_conditionals(*old,", "": "old = theta, mu"},
)
task.sweep.mistake(
    "theta and mu are drawn given each other's stale values",
    "Each of the two is centred on the other, so with old values the link between them is lost. "
    "Whichever is drawn second must be given the value that has just been drawn.",
    {"mu_conditional(theta,": "mu_conditional(old_theta,", "": "old_theta = theta"},
)
task.sweep.mistake(
    "omega and mu are drawn given each other's stale values",
    "omega's rate depends on mu, and mu's precision depends on omega. Whichever is drawn second "
    "must be given the value that has just been drawn, or the two do not belong together.",
    {
        "precision_conditionals(theta, mu,": "precision_conditionals(theta, old_mu,",
        "": "old_mu = mu",
    },
)
task.sweep.mistake(
    "The gamma's rate is passed as its scale",
    "The formulas give a rate, but NumPy and SciPy take a scale, which is one over the rate. "
    "Check the size: a drawn precision should be near shape / rate.",
    {NEW_PRECISIONS: "rng.gamma(shape, rate)"},
)
task.sweep.mistake(
    "Conditional means are used in place of draws",
    "Stepping to the centre of each conditional is a search for one point, and it soon stops "
    "moving. A sampler has to scatter by each conditional's whole spread.",
    {NEW_THETA: "means", NEW_MU: "mean", NEW_PRECISIONS: "shape / rate"},
)
task.sweep.mistake(
    "The variance is used as the standard deviation",
    "Tasks 1 and 2 return variances, but NumPy and SciPy take the standard deviation as a "
    "normal's scale.",
    {NEW_THETA: "rng.normal(means, variances)", NEW_MU: "rng.normal(mean, variance)"},
)
task.sweep.mistake(
    "The group effects are forced to sum to zero",
    "Shifting theta so that it averages to mu imposes a constraint that this model does not "
    "have. The conditionals were derived for independent effects, so with the shift the chain "
    "samples neither model. Leave each draw as it falls.",
    {"return theta,": "return theta - theta.mean() + mu,"},
)

task.driver.mistake(
    "The warm-up is kept",
    "The first sweeps still remember the start. Run `n_warmup` sweeps first, and keep only "
    "those that follow.",
    {"draws[:, n_warmup:]": "draws[:, :n_draws]"},
)
task.driver.mistake(
    "Every sweep restarts from the starting state",
    "A chain forgets its start only because each sweep begins where the last one ended. The new "
    "state has to replace the old.",
    {"sweep(state, rng)": "sweep(starts[c], rng)"},
)
task.driver.mistake(
    "Each chain carries on from the one before",
    "That is one long chain cut into pieces, and the pieces agree even when it is stuck. R-hat "
    "needs every chain to begin at its own start.",
    {"c, state in enumerate(starts)": "c in range(len(starts))", "": "state = starts[0]"},
)
task.driver.mistake(
    "The state is stored before the sweep",
    "Every kept state is one sweep too early, so with no warm-up the start itself counts as a "
    "draw. Sweep first, and then store.",
    {"state = sweep(state, rng)": "old, state = state, sweep(state, rng)", "] = state": "] = old"},
)

task.error.mistake(
    "The factor 2 is left out",
    "The variance of a sum counts every pair of draws in both orders: each draw has a neighbour "
    "k steps before it as well as k steps after. Only lag 0 counts once.",
    {"2 * gamma[1:].sum()": "gamma[1:].sum()"},
)
task.error.mistake(
    "Lag 0 is included in the doubled sum",
    "gamma[0] is the variance of one draw, and counts once. With independent draws the long-run "
    "variance must equal it, and the ESS must equal M.",
    {"gamma[1:].sum()": "gamma.sum()"},
)
task.error.mistake(
    "The posterior sd is reported as the MCSE",
    "The posterior sd says how uncertain the parameter is, and no number of draws reduces it. "
    "The MCSE says how well the chain has found the posterior mean, and falls as it runs on.",
    {"np.sqrt(long_run / n_draws)": "np.sqrt(gamma[0])"},
)
task.error.mistake(
    "The MCSE treats the draws as independent",
    "sd / sqrt(M) holds only when every autocovariance is zero. Neighbouring draws repeat each "
    "other's information, so the count that matters is the ESS.",
    {"np.sqrt(long_run / n_draws)": "np.sqrt(gamma[0] / n_draws)"},
)
task.error.mistake(
    "The exact error uses lags longer than the chain",
    "M draws hold no pair that is M or more steps apart. Past that lag M - k turns negative, "
    "so the sum has to stop at M - 1.",
    {"np.maximum(n_draws - lags, 0)": "n_draws - lags"},
)
task.error.equivalent(
    "np.maximum(n_draws - lags, 0) -> np.maximum(0, n_draws - lags)", "A maximum is symmetric."
)

task.split.mistake(
    "The chains are not split",
    "Whole chains that all drift the same way have equal means, and pass. Cutting each in two "
    "lets its first half disagree with its second.",
    {"np.vstack(np.hsplit(chains, 2))": "chains"},
)
task.split.mistake(
    "The variances use NumPy's default divisor",
    "Both W and B are sample variances, which divide by one less than the count. With only a "
    "few half-chains, the default makes B noticeably too small.",
    {"axis=1, ddof=1": "axis=1", ".var(ddof=1)": ".var()"},
)
task.split.mistake(
    "The square root is left out",
    "R-hat is a ratio of standard deviations. The limit of 1.01 is meant for that scale.",
    {"np.sqrt": ""},
)

RANKS = "stats.rankdata(values).reshape(values.shape)"
task.rank.mistake(
    "Each chain is ranked on its own",
    "Every chain then holds the same set of scores, wherever it was. Rank all the draws "
    "together, so that a chain that sits high gets the high ranks.",
    {RANKS: "stats.rankdata(values, axis=1)", "values.size": "values.shape[1]"},
)
task.rank.mistake(
    "The folded draws are left out",
    "Ranks compare where the chains sit, and a chain that is too narrow sits in the right "
    "place. Distances from the median turn a difference in width into one of location.",
    {"max(rhat_of_ranks(chains), rhat_of_ranks(folded))": "rhat_of_ranks(chains)"},
)
task.rank.mistake(
    "The draws are folded about their mean",
    "The mean of skewed or heavy-tailed draws is pulled far from their middle. Ranks are used "
    "to be safe from that, and the fold needs the median for the same reason.",
    {"np.median(chains)": "np.mean(chains)"},
)
task.rank.mistake(
    "Ties are broken by position",
    "Sorting gives the earlier of two equal draws the lower rank, so the first chain seems to "
    "sit lower than the last. Equal draws must share their average rank.",
    {"stats.rankdata(values)": 'stats.rankdata(values, "ordinal")'},
)
task.rank.equivalent(
    "max(rhat_of_ranks(chains), rhat_of_ranks(folded)) -> "
    "max(rhat_of_ranks(folded), rhat_of_ranks(chains))",
    "A maximum is symmetric.",
)
