"""Known mistakes in Lab 5, each as an edit to the model answer."""

from . import test_tasks as task

WRONG_WAY = (
    "The models are subtracted the wrong way round",
    "The sign says which model predicts better. The task asks for the first minus the second, "
    "so the result is positive when the first has the higher elpd.",
)
MEAN_GAP = (
    "The average night instead of the total",
    "An elpd is a sum over nights, so a difference of two is a sum as well. Yours is the "
    "difference per night, which is smaller by a factor of n.",
)

LOGPDF = "stats.norm.logpdf(y, mu, sigma[:, None])"
task.loglik.mistake(
    "The density instead of its logarithm",
    "Your entries are small positive numbers. The later tasks expect their natural logarithms, "
    "which for these data are near -5 and below.",
    {"logpdf": "pdf"},
)
task.loglik.mistake(
    "The density underflows before its logarithm is taken",
    "Beyond about 38 standard deviations a normal density is 0 as a float, and its logarithm is "
    "minus infinity. The log density itself is an ordinary number, so compute it directly.",
    {LOGPDF: "np.log(stats.norm.pdf(y, mu, sigma[:, None]))"},
)
task.loglik.mistake(
    "`sigma` is lined up with the nights instead of the draws",
    "NumPy matches a 1-D array with the last axis, which here is the nights. That suits `y`. But "
    "`sigma` has one value for each row, so it must be turned into a column first.",
    {"sigma[:, None]": "sigma"},
)
task.loglik.mistake(
    "The variance is used as the standard deviation",
    "We write N(mu, sigma²), but SciPy takes the standard deviation as its scale. `sigma` is "
    "already in orders, so pass it as it is.",
    {"sigma[:, None]": "sigma[:, None] ** 2"},
)
task.loglik.mistake(
    "The density of the standardised residual",
    "Standardising changes the units, and a density must be divided by `sigma` to change them "
    "back. Without that term a model could improve its score just by claiming more noise.",
    {LOGPDF: "stats.norm.logpdf((y - mu) / sigma[:, None])"},
)
task.loglik.mistake(
    "One average `sigma` for all draws",
    "Each row is one complete draw, with its own `sigma`. The penalty measures how rows differ, "
    "and an average `sigma` hides one parameter from it.",
    {"sigma[:, None]": "sigma.mean()"},
)

LOG_MEAN = "special.logsumexp(loglik, axis=0) - np.log(len(loglik))"
task.lppd.mistake(
    "The mean of the logs instead of the log of the mean",
    "The predictive density is an average of densities, so average first and take the logarithm "
    "last. The mean of the logs is always lower, most of all where the draws disagree.",
    {LOG_MEAN: "loglik.mean(axis=0)"},
)
task.lppd.mistake(
    "A sum over the draws instead of a mean",
    "Every value is too high by log S, so the model would seem to improve as you took more "
    "draws. Dividing by S becomes a subtraction on the log scale.",
    {" - np.log(len(loglik))": ""},
)
task.lppd.mistake(
    "Divided by the number of nights",
    "Each night's density is averaged over the draws, so the divisor is the number of rows, not "
    "the number of columns.",
    {"len(loglik)": "loglik.shape[1]"},
)
task.lppd.mistake(
    "Averaged over the nights instead of the draws",
    "You have one value for each draw. The axis that you name is the one that disappears, and "
    "here the draws should disappear and the nights remain.",
    {"axis=0": "axis=1"},
)
task.lppd.mistake(
    "The densities underflow",
    "The exponential of anything below about -745 is 0 as a float, and the logarithm cannot "
    "bring it back. Take each night's largest value out before exponentiating, and put it back "
    "afterwards.",
    {LOG_MEAN: "np.log(np.exp(loglik).mean(axis=0))"},
)
task.lppd.mistake(
    "One shift for the whole matrix",
    "Taking out the largest value of the whole matrix protects the best-fitted night. A night "
    "that fits far worse still underflows. Each column needs a shift of its own.",
    {LOG_MEAN: "loglik.max() + np.log(np.exp(loglik - loglik.max()).mean(axis=0))"},
)

task.penalty.mistake(
    "The variance is taken over the wrong axis",
    "This measures how nights differ under one draw. The penalty asks how much one night's log "
    "likelihood changes from draw to draw, so there is one value for each column.",
    {"axis=0": "axis=1"},
)
task.penalty.mistake(
    "The standard deviation instead of the variance",
    "The penalty is a variance. Most nights' values are well below 1, so their square roots are "
    "much larger, and the total no longer comes near the number of parameters.",
    {"np.var": "np.std"},
)
task.penalty.mistake(
    "The variance of the densities",
    "The penalty is subtracted from a log density, and it is the variance of the log likelihood "
    "as it stands. Only Task 2 leaves the log scale.",
    {"np.var(loglik": "np.var(np.exp(loglik)"},
)
task.penalty.mistake(
    "The variance divides by S",
    "NumPy's variance divides by S unless told otherwise, and the task asks for S - 1. With "
    "thousands of draws it hardly matters, which is why it costs only a small part of the marks.",
    {", ddof=1": ""},
)

ELPD, FLAGGED = "np.sum(lppd - p_waic)", "np.sum(p_waic > 0.4)"
task.summary.mistake(
    "The penalty is added",
    "The lppd flatters a model, because each night helped to fit it. A higher elpd is better, so "
    "the correction must lower it.",
    {"lppd - p_waic": "lppd + p_waic"},
)
task.summary.mistake(
    "The elpd is on the deviance scale",
    "The factor of -2 belongs to WAIC alone. The elpd is a plain sum of log densities, for which "
    "higher is better.",
    {'"elpd": elpd': '"elpd": -2 * elpd'},
)
task.summary.mistake(
    "WAIC is not on the deviance scale",
    "By tradition WAIC is -2 times the elpd, so that it can stand beside AIC and BIC. The sign "
    "makes lower better, and the 2 doubles every difference.",
    {"-2 * elpd": "-elpd"},
)
task.summary.mistake(
    "The average night instead of the total",
    "The elpd is the log density of all the nights together, so their values are added. "
    "An average is smaller by a factor of n.",
    {ELPD: "np.mean(lppd - p_waic)"},
)
task.summary.mistake(
    "The share of flagged nights instead of their number",
    "The mean of True and False values is a share. One flagged night is already a warning, "
    "however many others there are, so count them.",
    {FLAGGED: "np.mean(p_waic > 0.4)"},
)
task.summary.mistake(
    "A penalty of exactly 0.4 is flagged",
    "The task counts the nights strictly above the limit.",
    {"> 0.4": ">= 0.4"},
)

SE = "np.sqrt(len(gaps) * np.var(gaps, ddof=1))"
task.difference.mistake(
    "The standard error is unpaired",
    "Adding the two models' variances treats their scores as independent. They are scored on the "
    "same nights, and a hard night is hard for both. Subtract night by night first, so that what "
    "they share cancels.",
    {"np.var(gaps, ddof=1)": "(np.var(first, ddof=1) + np.var(second, ddof=1))"},
)
task.difference.mistake(
    "The standard error of a mean, not of a sum",
    "The difference is a total over n nights. The variances of independent terms add up, so its "
    "error grows with the square root of n instead of shrinking.",
    {SE: "np.std(gaps, ddof=1) / np.sqrt(len(gaps))"},
)
task.difference.mistake(
    "The spread of one night, not of the total",
    "This is how much a single night's difference varies. The total adds n of them, which "
    "multiplies the variance by n.",
    {"len(gaps) * ": ""},
)
task.difference.mistake(
    "The difference is on the deviance scale",
    "A difference in WAIC is -2 times the difference in elpd, with twice the standard error. "
    "The task asks for the elpd scale, where a positive value favours the first model.",
    {"first - second": "-2 * (first - second)"},
)
task.difference.mistake(*WRONG_WAY, {"first - second": "second - first"})
task.difference.mistake(*MEAN_GAP, {"np.sum(gaps)": "np.mean(gaps)"})
task.difference.mistake(
    "The variance divides by n",
    "NumPy's variance divides by n unless told otherwise. The task asks for the sample variance, "
    "with n - 1. The gap is small for 220 nights, and large for a handful.",
    {", ddof=1": ""},
)

PICKS = "rng.integers(n, size=(n_resamples, n))"
task.bootstrap.mistake(
    "Each model gets its own resample",
    "Then one model may draw the hard nights and the other the easy ones, and that luck swamps "
    "the real difference. Pick the nights once in each resample, and score both models on them.",
    {"second[nights]": f"second[{PICKS}]"},
)
task.bootstrap.mistake(
    "The nights are drawn without replacement",
    "Taking all n nights without replacement only reorders them, and the total never changes. "
    "The variation comes from picking some nights twice and others not at all.",
    {PICKS: "rng.random((n_resamples, n)).argsort(axis=1)"},
)
task.bootstrap.mistake(
    "The last night is never picked",
    "NumPy's random integers already stop one short of the upper limit, as a range does. "
    "Subtracting 1 yourself leaves a night out of every resample.",
    {"integers(n,": "integers(n - 1,"},
)
task.bootstrap.mistake(*MEAN_GAP, {"np.sum": "np.mean"})
task.bootstrap.mistake(
    *WRONG_WAY, {"first[nights] - second[nights]": "second[nights] - first[nights]"}
)

SOFTMAX = "special.softmax(elpd)"
task.weights.mistake(
    "The exponentials underflow",
    "With an elpd near -1,200 every exponential is 0 as a float, and 0/0 is NaN. Adding the same "
    "number to every elpd leaves the weights unchanged, so move the best one to 0 first.",
    {SOFTMAX: "np.exp(elpd) / np.exp(elpd).sum()"},
)
task.weights.mistake(
    "The elpd is halved as if it were on the deviance scale",
    "The factor of one half in some books undoes the 2 in WAIC. These values are elpds already, "
    "so halving them makes the weights too even.",
    {SOFTMAX: "special.softmax(elpd / 2)"},
)
task.weights.mistake(
    "The worst model gets the most weight",
    "Lower is better for WAIC, but higher is better for the elpd. The largest weight should go "
    "to the least negative value.",
    {SOFTMAX: "special.softmax(-elpd)"},
)
task.weights.mistake(
    "The weights do not add up to 1",
    "Your best model has weight 1, and the others are relative to it. Divide by their total.",
    {SOFTMAX: "np.exp(elpd - elpd.max())"},
)
