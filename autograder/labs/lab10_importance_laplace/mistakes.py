"""Known mistakes in Lab 10, as edits to the model answers or as whole functions."""

from typing import Any

import numpy as np
from scipy import stats

from autograder.rule import Generator

from . import tasks as task
from .solutions import Density, credible_interval

PROPOSAL = "stats.norm.logpdf(theta, mean, sd)"
LOG_WEIGHTS = f"log_target(theta) - {PROPOSAL}"
task.draw.mistake(
    "The variance is used as the standard deviation",
    "We write N(mean, sd²), but NumPy and SciPy take the standard deviation as their scale. The "
    "draws must come from the very density that the weights divide by.",
    {"sd, size": "sd**2, size"},
)
task.draw.mistake(
    "The proposal's density is left out",
    "The draws already crowd where the proposal is high. Weighting by the target alone describes "
    "target times proposal, which is too narrow. Divide the proposal out.",
    {f" - {PROPOSAL}": ""},
)
task.draw.mistake(
    "The ratio is upside down",
    "A draw should count for more where the target is high and the proposal seldom goes. So the "
    "target belongs on top.",
    {LOG_WEIGHTS: f"{PROPOSAL} - log_target(theta)"},
)
task.draw.mistake(
    "A density is subtracted from a log density",
    "A ratio of densities becomes a difference only when both are on the log scale. The target "
    "is given as a log, so the proposal needs its log density too.",
    {"logpdf": "pdf"},
)
task.draw.mistake(
    "Weights instead of log weights",
    "With real data the weights are too small or too large for floating point. Keep them as "
    "logs here; the next task leaves the log scale safely.",
    {LOG_WEIGHTS: f"np.exp({LOG_WEIGHTS})"},
)

ERROR = "np.sqrt(np.sum(weights**2 * (values - estimate) ** 2))"
task.summary.mistake(
    "The weights are not normalised",
    "The target is known only up to a constant, and so are the weights. Dividing by their number "
    "leaves that constant in the answer. Dividing by their sum cancels it.",
    {"ratios / ratios.sum()": "ratios / len(ratios)"},
)
task.summary.mistake(
    "The exponential overflows",
    "The formulas are right, but exp(1000) is infinite in floating point and exp(-1000) is 0. "
    "Shift the log weights so that the largest is 0: normalising cancels the shift.",
    {" - np.max(log_weights)": ""},
)
task.summary.mistake(
    "The posterior sd is reported as the standard error",
    "With the weights to the first power, this is the spread of the posterior, which does not "
    "shrink as draws are added. The Monte Carlo error of a weighted sum has squared weights.",
    {"weights**2 * (": "weights * ("},
)
task.summary.mistake(
    "The standard error of equally weighted draws",
    "The posterior sd over the root of the number of draws is right only for equal weights. "
    "When a few draws carry the estimate, its error is larger. Use the formula with squared "
    "weights.",
    {ERROR: "np.sqrt(np.sum(weights * (values - estimate) ** 2) / len(values))"},
)
task.summary.mistake(
    "The ESS uses weights that do not sum to 1",
    "One over the sum of squares counts draws only if the weights are normalised. A good test is "
    "that S equal weights must give exactly S.",
    {"1 / np.sum(weights**2)": "1 / np.sum(ratios**2)"},
)

task.share.mistake(
    "Every narrow proposal is given an infinite variance",
    "A narrow proposal makes the weights unbounded, but their variance can still be finite. The "
    "target is squared in the integral, so it falls twice as fast. Find where c changes sign.",
    {"2 * ratio <= 1": "ratio < 1"},
)
task.share.mistake(
    "The infinite case is missed",
    "The Gaussian integral holds only for c > 0. Otherwise the integrand does not fall in the "
    "tails and the integral is infinite. Test for that before you take a root.",
    {"2 * ratio <= 1": "False"},
)
task.share.mistake(
    "Standard deviations in place of variances",
    "A normal density has its variance in the exponent, so it is the squares of the two sds that "
    "are compared.",
    {" ** 2": ""},
)
task.share.mistake(
    "The second moment instead of one over it",
    "E[w²] is at least 1 and grows as the proposal gets worse. The share of draws that count is "
    "its reciprocal, and lies between 0 and 1.",
    {"np.sqrt(2 * ratio - 1) / ratio": "ratio / np.sqrt(2 * ratio - 1)"},
)
task.share.mistake(
    "Target and proposal are swapped",
    "The target is squared, and the proposal divides it. Trouble comes when the proposal's tails "
    "are too thin, so a wide proposal is wasteful but never gives 0.",
    {"proposal_sd / target_sd": "target_sd / proposal_sd"},
)
task.share.equivalent("2 * ratio <= 1 -> 2 * ratio < 1", "At the boundary the formula gives 0 too.")

task.laplace.mistake(
    "The precision is returned as the variance",
    "A sharp peak has a large curvature and a small variance. The curvature is the normal's "
    "precision, so the variance is one over it.",
    {"1 / curvature": "curvature"},
)
task.laplace.mistake(
    "The standard deviation is returned as the variance",
    "One over the curvature is already the variance, which is what the task asks for. Take its "
    "root only when you pass it to NumPy or SciPy.",
    {"1 / curvature": "1 / np.sqrt(curvature)"},
)
task.laplace.mistake(
    "The curvature has the wrong sign",
    "At a peak the second derivative is negative. The curvature is minus that, so that the "
    "variance comes out positive.",
    {"-bend": "bend"},
)
task.laplace.mistake(
    "The curvature of the density instead of its log",
    "It is the log of a normal density that is a parabola. The density's own second derivative "
    "also depends on its height, and so on a constant that we do not know.",
    {"-bend / step**2": "-bend / step**2 * np.exp(log_density(mode))"},
)


def moments(log_density: Density, low: float, high: float) -> Any:
    grid = np.linspace(low, high, 400)
    heights = np.exp(log_density(grid))
    mean = np.average(grid, weights=heights)
    return mean, np.average((grid - mean) ** 2, weights=heights)


task.laplace.mistake(
    "The mean and variance of the whole density",
    "Matching moments is another approximation, and needs the integrals that Laplace avoids. "
    "Laplace looks only at the peak: where it is, and how sharply the log density bends there.",
    moments,
)
for mutant in ("0.001 -> 0.002", "0.001 -> 0.0005"):
    task.laplace.equivalent(mutant, "Either step is small enough for the accuracy asked for.")
for mutant in ("mode - step -> mode + step", "mode + step -> mode - step"):
    task.laplace.equivalent(mutant, "The slope is 0 at the mode, so one side gives the curvature.")

JACOBIAN = " + np.log(p * (1 - p))"
task.logit.mistake(
    "The Jacobian is left out",
    "Substituting p only relabels the axis, and the result no longer has the right area. A unit "
    "of log odds covers much of p near one half and little near the ends, and the density must "
    "be scaled by that.",
    {JACOBIAN: ""},
)
task.logit.mistake(
    "The Jacobian is upside down",
    "The density of u needs dp/du, the length of p that one unit of u covers. That is small far "
    "out, so it must lower the density there, not raise it.",
    {" + np.log": " - np.log"},
)
task.logit.mistake(
    "The Jacobian is added without its log",
    "The Jacobian multiplies the density. On the log scale, it is its log that is added.",
    {JACOBIAN: " + p * (1 - p)"},
)
task.logit.mistake(
    "The Jacobian of a log instead of a log odds",
    "dp/du equals p when u is log p. The log odds stretch both ends of (0, 1), so their "
    "Jacobian must vanish near p = 1 as well. Differentiate the formula for p.",
    {JACOBIAN: " + np.log(p)"},
)

task.distance.mistake(
    "The mass outside the grid is ignored",
    "The integral runs over the whole line. Outside the grid the exact density is 0, so all the "
    "mass that the approximation puts there is disagreement. You can find it from what is inside.",
    {"(inside + outside)": "inside"},
)
task.distance.mistake(
    "The integral is not halved",
    "Mass that is missing in one place turns up in another, so the integral counts it twice. "
    "Two distributions with nothing in common should be at distance 1.",
    {" / 2": ""},
)
task.distance.mistake(
    "The approximation is rescaled to the grid",
    "Rescaling replaces the approximation by a cut-off version of itself, and hides the very "
    "mass that it puts on impossible values. Both densities are normalised already.",
    {"": "approximate = approximate / (np.sum(approximate) * width)"},
)
task.distance.mistake(
    "The largest gap between the densities",
    "The distance is the largest gap in the probability of an event, which is an area. The "
    "largest gap in height depends on the units and can exceed 1.",
    {"(inside + outside) / 2": "np.max(np.abs(exact - approximate))"},
)

KEPT = " * special.betainc(a, b, upper)"
task.interval.mistake(
    "The cut-off posterior is not renormalised",
    "Clipping the usual interval at `upper` piles the excluded mass on the boundary. The prior "
    "removes that mass, and what is left is scaled up to 1, so both ends move.",
    {KEPT: "", "return low, high": "return min(low, upper), min(high, upper)"},
)
task.interval.mistake(
    "The cut is ignored",
    "Where the prior is 0 the posterior is 0, so no end can lie above `upper`. Take the "
    "quantiles of the mass that remains below it.",
    {KEPT: ""},
)
task.interval.mistake(
    "Renormalised by the prior's mass",
    "The share of the prior below `upper` is not the share of the posterior below it. The "
    "constant that makes the posterior integrate to 1 depends on the data.",
    {"special.betainc(a, b, upper)": "special.betainc(2, 2, upper)"},
)
task.interval.mistake(
    "Each tail holds all that is left out",
    "An equal-tailed 95% interval leaves 2.5% on each side. Leaving 5% on each side gives a 90% "
    "interval.",
    {"np.array([1 - level, 1 + level]) / 2": "np.array([1 - level, level])"},
)
task.interval.mistake(
    "The exponents are used as the Beta's parameters",
    "Beta(a, b) has the exponents a - 1 and b - 1. A Beta(2, 2) prior adds 2 to each count, so "
    "6 successes in 8 give Beta(8, 4).",
    {"successes + 2, trials - successes + 2": "successes + 1, trials - successes + 1"},
)

task.coverage.mistake(
    "One experiment is reused for every repeat",
    "Coverage is about how intervals vary from one data set to the next. With one count of "
    "successes, the share can only be 0 or 1. Simulate a new count for every repeat.",
    {"rng.binomial(trials, true_p, size=n_repeats).tolist()": "[rng.binomial(trials, true_p)]"},
)
task.coverage.mistake(
    "Only the upper end is checked",
    "An interval can miss by lying wholly above the truth as well as wholly below it. It covers "
    "only when the true value is between both ends.",
    {"low < true_p and ": ""},
)
task.coverage.mistake(
    "The prior's cut is ignored",
    "These are the full prior's intervals. Pass `upper` on, since the question is what cutting "
    "the prior does to coverage.",
    {"trials, upper, level)": "trials, 1, level)"},
)
task.coverage.mistake(
    "The level is fixed at 95%",
    "The notebook asks for 95% intervals, but the function should work for any `level`. Pass "
    "the argument on.",
    {"upper, level)": "upper, 0.95)"},
)


def summed(
    true_p: float, trials: int, upper: float, level: float, n_repeats: int, rng: Generator
) -> Any:
    ends = np.array([credible_interval(k, trials, upper, level) for k in range(trials + 1)])
    covering = np.flatnonzero((ends[:, 0] < true_p) & (true_p < ends[:, 1]))
    return stats.binom.pmf(covering, trials, true_p).sum()


task.coverage.mistake(
    "The exact coverage is passed off as simulated",
    "Summing binomial probabilities gives the right centre, and is a good way to check yourself. "
    "The task is to simulate, which also works when the data sets cannot be listed, so the share "
    "must vary from call to call.",
    summed,
)
for mutant in ("low < true_p -> low <= true_p", "true_p < high -> true_p <= high"):
    task.coverage.equivalent(mutant, "An interval's end does not fall exactly on the true value.")
