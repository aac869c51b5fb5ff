"""Known mistakes in Lab 4, each as an edit to the model answer."""

from . import test_tasks as task

ONE_SIDED = (
    "The binomial coefficient is on one side only",
    "One model is scored on the count, and the other on one particular order of successes and "
    "failures, which is far less probable. Both must give the probability of the same event. "
    "Then the coefficient appears in both, and cancels in their ratio.",
)
NO_NORMALISER = (
    "The prior's normalising constant is missing",
    "A marginal likelihood averages over the prior, so the prior must integrate to 1. Its "
    "constant B(a, a) can be ignored when you only want a posterior, but not here. It equals 1 "
    "at a = 1, so test with another value.",
)
BASE_TEN = (
    "Logarithms to base 10",
    "Some tables of evidence use base 10, but this lab uses natural logarithms throughout, as "
    "SciPy's log functions do. Your values are too small in size by a factor of 2.303.",
)
OUT_OF_RANGE = (
    "Overflow or underflow before the logarithm is taken",
    "The formula is right, but with thousands of trials its parts are too large or too small "
    "for a float, and a logarithm cannot bring back a value that has become 0 or infinity. Get "
    "each part as a logarithm from the start, then add and subtract.",
)
FORTY = (
    "The notebook's 40 trials are used instead of the argument",
    "The result is right for the study in the notebook and for no other. Take the number of "
    "trials from the function's own arguments.",
)

PRIOR_DRAWS = "rng.beta(a, a, size=n_draws)"
task.simulate.mistake(
    "One p is shared by all the studies",
    "With a single p you see what the model predicts if that p is the truth. The alternative "
    "does not know p, and that uncertainty is most of its spread. Each study needs its own p.",
    {PRIOR_DRAWS: "np.full(n_draws, rng.beta(a, a))"},
)
task.simulate.mistake(
    "Every trial is a fair coin toss",
    "These are the null model's counts. You get them by plugging in the prior mean of 1/2, and "
    "also by drawing a new p for every trial, since the draws then average out. The trials of "
    "one study share one p.",
    {PRIOR_DRAWS: "np.full(n_draws, 0.5)"},
)
task.simulate.mistake(
    "The prior is uniform whatever a is",
    "Beta(a, a) is uniform only at a = 1. The counts should crowd towards the middle as a grows, "
    "and towards the two ends as it shrinks.",
    {PRIOR_DRAWS: "rng.random(n_draws)"},
)
task.simulate.mistake(
    "The expected count instead of a simulated one",
    "The number of trials times p is the average count for that p. A real study scatters around "
    "it, even when p is known. Simulate the trials as well as p.",
    {"rng.binomial(trials, p)": "trials * p"},
)
task.simulate.mistake(
    "The expected count is rounded, with no binomial noise",
    "Rounding gives whole numbers, but not the luck of the trials. As a grows your counts all "
    "become half the trials, while even a fair coin's counts vary. Simulate the trials as well.",
    {"rng.binomial(trials, p)": "np.round(trials * p)"},
)

BOTH = "return null, alternative"
UPDATED = "special.betaln(successes + a, failures + a)"
task.marginals.mistake(*ONE_SIDED, {"alternative = log_choose + ": "alternative = "})
task.marginals.mistake(
    "The binomial coefficient is left out of both",
    "These are the probabilities of one particular order of successes and failures. Their ratio "
    "is right, but the task asks for the probability of the count, which adds up all its orders.",
    {BOTH: "return null - log_choose, alternative - log_choose"},
)
task.marginals.mistake(*NO_NORMALISER, {" - special.betaln(a, a)": ""})
task.marginals.mistake(*BASE_TEN, {BOTH: "return null / np.log(10), alternative / np.log(10)"})
task.marginals.mistake(
    *OUT_OF_RANGE, {UPDATED: "np.log(special.beta(successes + a, failures + a))"}
)
task.marginals.mistake(
    "The trials are used in place of the failures",
    "The Beta function's two arguments collect the powers of p and of 1 - p. The power of 1 - p "
    "is the number of failures, not the number of trials.",
    {"failures + a": "trials + a"},
)
task.marginals.mistake(
    "The two models are in the wrong order",
    "Return the null first and the alternative second. The null's value does not depend on a, "
    "which is a quick way to tell them apart.",
    {BOTH: "return alternative, null"},
)
task.marginals.equivalent(
    f"{UPDATED} -> special.betaln(failures + a, successes + a)", "The Beta function is symmetric."
)

RATIO = "alternative - null"
LOG_CHOOSE = "(null + trials * np.log(2))"
task.factor.mistake(
    "BF01 instead of BF10",
    "The subscripts give the order: model 1 is on top. A count far from half the trials favours "
    "the alternative, so it should give a positive logarithm.",
    {RATIO: "null - alternative"},
)
task.factor.mistake(*ONE_SIDED, {RATIO: f"{RATIO} - {LOG_CHOOSE}"})
task.factor.mistake(
    "The binomial coefficient is missing from the null only",
    "The alternative is scored on the count, but the null on one particular order of successes "
    "and failures, so the alternative wins by far too much. Keep the coefficient in both or in "
    "neither.",
    {RATIO: f"{RATIO} + {LOG_CHOOSE}"},
)
task.factor.mistake(*NO_NORMALISER, {RATIO: f"{RATIO} + special.betaln(a, a)"})
task.factor.mistake(*BASE_TEN, {RATIO: f"({RATIO}) / np.log(10)"})
task.factor.mistake(*OUT_OF_RANGE, {RATIO: "np.log(np.exp(alternative) / np.exp(null))"})
task.factor.mistake(
    "The ratio of the logarithms",
    "The Bayes factor is a ratio of probabilities. You hold their logarithms, and the logarithm "
    "of a ratio is a difference.",
    {RATIO: "alternative / null"},
)
task.factor.mistake(
    "The Bayes factor itself, not its logarithm",
    "A Bayes factor is never negative, and can be too large for a float. Stay on the log scale, "
    "where 0 means no preference.",
    {RATIO: f"np.exp({RATIO})"},
)

PRIOR_ODDS = "special.logit(prior_probability)"
PROBABILITY = "special.expit(log_odds)"
task.posterior.mistake(
    "The prior is ignored",
    "BF / (1 + BF) is right only when the models start level. The Bayes factor says how far the "
    "odds move, not where they end: with no evidence at all you should get the prior back.",
    {f" + {PRIOR_ODDS}": ""},
)
task.posterior.mistake(
    "The prior probability is used as the prior odds",
    "Odds compare the two models: a probability of 0.2 is odds of 0.2 to 0.8. Convert to odds "
    "before you apply the Bayes factor.",
    {PRIOR_ODDS: "np.log(prior_probability)"},
)
task.posterior.mistake(
    "The odds are returned instead of the probability",
    "Odds can be any positive number. One step is left: odds of 3 to 1 are a probability of 3/4.",
    {PROBABILITY: "np.exp(log_odds)"},
)
task.posterior.mistake(
    "The probability of the null",
    "Evidence for the alternative should raise your result, and here it lowers it. Check which "
    "model is on top of the odds.",
    {PROBABILITY: "special.expit(-log_odds)"},
)
task.posterior.mistake(
    "The odds overflow",
    "The exponential of anything above 709 is infinite as a float, and infinity over infinity "
    "is NaN. Update the log odds, and go from those straight to a probability.",
    {PROBABILITY: "np.exp(log_odds) / (1 + np.exp(log_odds))"},
)

ROWS = "np.array(rows)"
task.table.mistake(
    "Rows and columns are swapped",
    "The first index picks a count and the second picks a prior, so one row is one count's curve "
    "over a. Try lists of different lengths, and look at the shape.",
    {ROWS: f"{ROWS}.T"},
)
task.table.mistake(
    "The values are stored as whole numbers",
    "An array made from the counts, or filled with the integer 0, holds integers and silently "
    "drops the decimals of whatever you put in it. Start from an array of floats.",
    {ROWS: "np.array(rows, dtype=int)"},
)
task.table.mistake(*FORTY, {"(y, trials, a)": "(y, 40, a)"})

LINE = "ax.plot(a_values, curve"
ZERO = '    ax.axhline(0, color="grey")\n'
task.plot.mistake(
    "The Bayes factor is plotted instead of its logarithm",
    "On that scale all the evidence for the null is squeezed between 0 and 1, and one strong "
    "count flattens every other curve. Plot the logarithm, which treats the two models alike.",
    {LINE: "ax.plot(a_values, np.exp(curve)"},
)
task.plot.mistake(*BASE_TEN, {LINE: "ax.plot(a_values, curve / np.log(10)"})
task.plot.mistake(
    "The x axis is linear",
    "The values of a span several powers of ten. On a linear axis the rise and the peak are "
    "crushed against the left edge. Plotting the logarithm of a cures that, but then a reader "
    "cannot read a from the ticks. Plot a itself, and let the axis do the spacing.",
    {'xscale="log", ': ""},
)
task.plot.mistake(
    "The line of no preference is at 1",
    "The models are level when the Bayes factor is 1. This axis shows its logarithm, so the "
    "line belongs at the logarithm of 1.",
    {"axhline(0": "axhline(1"},
)
task.plot.mistake(
    "The legend is never drawn",
    "Labelling a curve only stores its name. Matplotlib shows the names when you ask for a "
    "legend, and without one a reader cannot tell which count is which.",
    {"ax.legend()": "pass"},
)
task.plot.mistake(
    "The legend's names are on the wrong curves",
    "A bare list of names is matched to the lines in the order they were drawn, reference "
    "lines included. Give each curve its label when you draw it.",
    {ZERO: "", "ax = panels()\n": f"ax = panels()\n{ZERO}", "legend()": "legend(list(counts))"},
)
PAIRS = "zip(counts, np.asarray(log_bf_table(counts, trials, a_values))"
for mutant in ("True -> False", f"{PAIRS}, strict=True) -> {PAIRS})"):
    task.plot.equivalent(mutant, "The table has exactly one row for each count.")
task.plot.equivalent("ax.axhline(0, color='grey') -> ax.axhline(0)", "Any colour will do.")

HALF = "(bic_null - bic_alternative) / 2"
task.bic.mistake(
    "The difference of the BICs is not halved",
    "BIC is on the scale of -2 times a log likelihood, so a difference of BICs approximates "
    "twice the log Bayes factor.",
    {HALF: "bic_null - bic_alternative"},
)
task.bic.mistake(
    "The BICs are subtracted the wrong way round",
    "A lower BIC is better, but a higher log BF10 favours the alternative. A count far from half "
    "the trials should give a positive result.",
    {HALF: "(bic_alternative - bic_null) / 2"},
)
task.bic.mistake(
    "The alternative pays nothing for its parameter",
    "This is the log likelihood ratio at the best p, which can never favour the null. The "
    "alternative fits one parameter and the null fits none, so only one of them has a penalty.",
    {" + np.log(trials)": ""},
)
task.bic.mistake(
    "The penalty is not halved with the rest",
    "BIC adds log n to -2 times the log likelihood. Back on the scale of a log Bayes factor, "
    "one parameter costs only half of log n.",
    {" + np.log(trials)": " + 2 * np.log(trials)"},
)
task.bic.mistake(
    "Zero times the logarithm of zero",
    "With no successes the best p is 0, and the data then have probability 1. A computer makes "
    "0 times log 0 into NaN, so that term needs care: it should count as 0.",
    {"special.xlogy(successes, best)": "successes * np.log(best)"},
)
