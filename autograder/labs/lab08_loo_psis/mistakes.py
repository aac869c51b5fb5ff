"""Known mistakes in Lab 8, each as an edit to the model answer."""

from . import test_tasks as task

SCORE = 'forecast.logpdf(left_out["orders"])'
task.refits.mistake(
    "The day is left in",
    "A fit that has seen a day has already been pulled towards it, so its score is too kind. "
    "Each day needs a fit of its own, to a table from which that day is really gone.",
    {"fit(others, model)": "fit(days, model)"},
)
task.refits.mistake(
    "A normal in place of the Student-t",
    "With few days sigma is uncertain, and averaging over it gives a Student-t. A normal with "
    "the same mean and sd has thinner tails, which matters most for the surprising days. Ask "
    "the predictive distribution itself for its log density.",
    {SCORE: 'stats.norm.logpdf(left_out["orders"], forecast.mean(), forecast.std())'},
)
task.refits.mistake(
    "Densities instead of log densities",
    "The scores are added over days, which is right only on the log scale. A day's score should "
    "be a negative number near -6, not a small positive one.",
    {"logpdf": "pdf"},
)
task.refits.mistake(
    "Only earlier days are used",
    "Fitting to the days before day i is a rolling forecast, which answers another question. "
    "Leave-one-out keeps the later days too, and drops only the day being scored.",
    {"days.drop(index=i)": "days.iloc[:i]"},
)
task.refits.mistake(
    "The `model` argument is ignored",
    "Without a model's name, `fit` uses the quadratic model. Pass on the name that your function "
    "was given, or every model will get the same score.",
    {"fit(others, model)": "fit(others)"},
)
task.refits.mistake(
    "The notebook's model is used for every call",
    "`MODEL` is this notebook's choice, and `model` is the caller's. Use the argument, so that "
    "the function can compare one model with another.",
    {"fit(others, model)": "fit(others, MODEL)"},
)

NOT_INVERTED = (
    "The ratio is not inverted",
    "Weighting by the likelihood counts the day a second time. To remove it, divide by its "
    "likelihood: the draws that fit the day worst should get the largest weights.",
)
task.raw.mistake(*NOT_INVERTED, {"-loglik_i": "loglik_i"})
task.raw.mistake(
    "The weights are not normalised",
    "One over the likelihood is right only up to a constant, which we do not know. Scaling the "
    "weights to sum to 1 is what removes it.",
    {"ratios / ratios.sum()": "ratios"},
)
task.raw.mistake(
    "The exponential overflows",
    "The formula is right, but exp(1000) is infinite in floating point and exp(-1000) is 0. "
    "Shift the log weights so that the largest is 0 before you leave the log scale.",
    {"log_ratios - log_ratios.max()": "log_ratios"},
)
task.raw.mistake(
    "The logs are normalised",
    "Minus the log likelihood is the log of a weight. Normalising it as it stands makes the "
    "weights far too even. Leave the log scale first, and normalise after.",
    {"np.exp(log_ratios - log_ratios.max())": "log_ratios"},
)

OUTCOMES = "rng.normal(mu[picked], sigma[picked])"
task.forecast.mistake(
    "The weights are ignored",
    "Picking all draws equally often gives the full posterior's forecast, which has seen the "
    "day. The weights are what removes it, so they must be the chances of being picked.",
    {", p=weights": ""},
)
task.forecast.mistake(
    "The day's own noise is left out",
    "The picked values of `mu` describe the day's mean. Its orders scatter around that mean "
    "with standard deviation `sigma`, and every outcome needs that noise.",
    {OUTCOMES: "mu[picked]"},
)
task.forecast.mistake(
    "Weighted averages are plugged in",
    "One normal at the weighted averages of `mu` and `sigma` treats both as known, and is too "
    "narrow. Let every outcome pick a draw of its own.",
    {OUTCOMES: "rng.normal(weights @ mu, weights @ sigma, n_outcomes)"},
)
task.forecast.mistake(
    "`mu` and `sigma` are picked separately",
    "A weight belongs to a whole draw, and `mu[s]` belongs with `sigma[s]`. Pick positions "
    "once, and use the same positions in both arrays.",
    {"sigma[picked]": "rng.choice(sigma, size=n_outcomes, p=weights)"},
)
task.forecast.mistake(
    "The variance is used as the standard deviation",
    "We write N(mu, sigma²), but NumPy and SciPy take the standard deviation as their scale.",
    {"sigma[picked]": "sigma[picked] ** 2"},
)
task.forecast.mistake(
    "Outcomes are simulated first and picked afterwards",
    "A heavy draw then repeats one and the same outcome many times, so the outcomes are not "
    "independent. Pick the draws first, and give each pick fresh noise.",
    {OUTCOMES: "rng.normal(mu, sigma)[picked]"},
)

DENSITY = "special.logsumexp(loglik_i + np.log(weights))"
task.density.mistake(
    "The mean of the logs instead of the log of the mean",
    "A forecast is a mixture of the draws' densities, so it is the densities that are averaged. "
    "Averaging their logs always gives a lower number. Take the log last.",
    {DENSITY: "np.sum(weights * loglik_i)"},
)
task.density.mistake(
    "The weights are ignored",
    "With equal weights this is the in-sample score, from the posterior that has seen the day. "
    "Each draw's density must count in proportion to its weight.",
    {"np.log(weights)": "np.log(1 / len(weights))"},
)
task.density.mistake(
    "Divided by S as well",
    "The weights already sum to 1, so the weighted sum is the mean. Dividing by the number of "
    "draws again lowers every score by log S.",
    {"np.log(weights)": "np.log(weights / len(weights))"},
)
task.density.mistake(
    "The exponential underflows",
    "The formula is right, but exp(-1000) is 0 in floating point, and its log is minus infinity. "
    "Stay on the log scale, or take out the largest term before you exponentiate.",
    {DENSITY: "np.log(np.sum(weights * np.exp(loglik_i)))"},
)
task.density.mistake(
    "The shortcut for raw weights is used for all weights",
    "With raw weights the sum collapses to the harmonic mean of the likelihoods. Smoothed "
    "weights are no longer one over the likelihood, so use the weights that are passed in.",
    {DENSITY: "np.log(len(weights)) - special.logsumexp(-loglik_i)"},
)

task.tail.mistake(
    "The tail's length is rounded down",
    "The rule rarely gives a whole number, and `int` drops the fraction. Round up, as the "
    "standard software does, or your k will differ from everyone else's.",
    {"np.ceil": "np.floor"},
)
task.tail.mistake(
    "The tail is always a fifth of the draws",
    "A Pareto shape holds only far out. With many draws we can afford to go further out, so the "
    "tail is the smaller of S/5 and three times the root of S.",
    {"min(n_draws / 5, 3 * np.sqrt(n_draws))": "n_draws / 5"},
)
task.tail.mistake(
    "The cutoff is inside the tail",
    "With the tail's own smallest weight as the cutoff, one excess is exactly 0. The cutoff is "
    "the next weight down, so that all M excesses are positive.",
    {"-length - 1": "-length"},
)
task.tail.mistake(
    "The cutoff is not subtracted",
    "The Pareto distribution being fitted starts at 0, and describes by how much a weight passes "
    "the cutoff. Given the weights themselves it sees a gap at the start, and k comes out low.",
    {"ordered[-length:] - cutoff": "ordered[-length:]"},
)
task.tail.equivalent(
    "min(n_draws / 5, 3 * np.sqrt(n_draws)) -> min(3 * np.sqrt(n_draws), n_draws / 5)",
    "The smaller of two numbers does not depend on their order.",
)

task.smooth.mistake(
    "No truncation",
    "The fit's top quantiles can lie above every weight that was seen, and smoothing would then "
    "make a draw more dominant than it was. Cap the new weights at the largest raw one.",
    {"np.minimum(quantiles, weights.max())": "quantiles"},
)
task.smooth.mistake(
    "The weights are not normalised again",
    "Replacing the tail changes the total, so the weights no longer sum to 1 and every score "
    "would be shifted. Normalise as the last step.",
    {"smoothed / smoothed.sum()": "smoothed"},
)
task.smooth.mistake(
    "The weights come back sorted",
    "Each weight will be multiplied by its own draw's likelihood, so it must stay at that draw's "
    "position. Sort the positions, and write the new values back to them.",
    {"smoothed / smoothed.sum()": "np.sort(smoothed) / smoothed.sum()"},
)
task.smooth.mistake(
    "The cutoff is not added back",
    "The fit describes excesses over the cutoff. Its quantiles become weights only when the "
    "cutoff is added again; without it, part of the tail drops below the other weights.",
    {"cutoff + scale": "scale"},
)
task.smooth.mistake(
    "The quantiles are handed out in the order of the draws",
    "A mask finds the tail but forgets its ranking, so the largest quantile goes to whichever "
    "draw comes last. The j-th smallest weight of the tail must get the j-th quantile.",
    {"np.argsort(weights)[-length:]": "weights > cutoff"},
)
task.smooth.mistake(
    "The quantile levels are off by one",
    "The formula counts j from 1, and Python counts from 0. The levels should run from 0.5/M to "
    "1 - 0.5/M: a negative first level puts that weight below the cutoff.",
    {"+ 0.5": "- 0.5"},
)
task.smooth.equivalent(
    "np.minimum(quantiles, weights.max()) -> np.minimum(weights.max(), quantiles)",
    "The smaller of two numbers does not depend on their order.",
)

task.psis.mistake(
    "The smoothed weights are not used",
    "These scores come from the raw weights, so k describes a smoothing that never took effect. "
    "Score each day with the weights that the smoothing returns.",
    {"(column, weights)": "(column, raw_weights(column))"},
)
task.psis.mistake(*NOT_INVERTED, {"raw_weights(column)": "raw_weights(-column)"})
task.psis.mistake(
    "The scores are summed over days",
    "The total is easy to take later, but it hides which days are in trouble. Return one score "
    "for each day, so that it can be read beside that day's k.",
    {"np.array(scores)": "np.sum(scores)"},
)
task.psis.mistake(
    "The two results are swapped",
    "The log densities come first and the values of k second. The first should be near -6 for "
    "our data, and the second mostly between 0 and 1.",
    {"np.array(scores), np.array(shapes)": "np.array(shapes), np.array(scores)"},
)

task.repeat.mistake(
    "Every repeat reuses the same draws",
    "PSIS-LOO is a fixed function of the draws, so with the same draws every row is the same. "
    "The point is to see how k and the error vary between sets of draws: draw inside the loop.",
    {
        "psis_loo(draw_loglik(n_draws, rng))": "psis_loo(loglik)",
        "": "loglik = draw_loglik(n_draws, rng)",
    },
)
task.repeat.mistake(
    "The error has the opposite sign",
    "An error is the estimate minus the exact value, so a positive one means that PSIS flatters "
    "the model. With the sign reversed you would draw the opposite conclusion.",
    {"scores - exact": "exact - scores"},
)
task.repeat.mistake(
    "The error loses its sign",
    "Absolute errors cannot show whether PSIS is noisy or leans one way, and that is one of the "
    "things to find out. Keep the sign.",
    {"scores - exact": "np.abs(scores - exact)"},
)
task.repeat.mistake(
    "k and the error come from different draws",
    "We want to know whether a run's k warns of that same run's error. Get the draws once in "
    "each repeat, and take both results from them.",
    {"shapes.append(k)": "shapes.append(psis_loo(draw_loglik(n_draws, rng))[1])"},
)
