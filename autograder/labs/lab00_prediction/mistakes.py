"""Known mistakes in Lab 0, each as an edit to the model answer."""

from . import test_tasks as task

NO_NOISE = (
    "The night's own noise is left out",
    "The coefficients give the average over all nights of this kind. Any one night scatters "
    "around that average with standard deviation `sigma`, and that scatter is usually most of "
    "the uncertainty.",
)
MEAN_SIGMA = (
    "One average `sigma` for all draws",
    "`sigma` is uncertain too, and each value belongs with its own row of `beta`. Draws with a "
    "large `sigma` supply most of the extreme nights, and an average `sigma` loses them.",
)
PLUG_IN = (
    "The average coefficients are plugged in",
    "Replacing every draw of `beta` by their average treats the coefficients as known, so the "
    "simulated nights vary too little. Let each draw keep its own row of `beta`.",
)

GAMMA = "rng.gamma(a, 1 / d, n_draws)"
task.sigmas.mistake(
    "The rate is passed as the scale",
    "A Gamma distribution is written with either a rate or a scale, and each is one over the "
    "other. `d` is a rate, while NumPy and SciPy take a scale. Precisions should average a / d.",
    {"1 / d": "d"},
)
task.sigmas.mistake(
    "The variance is returned",
    "One over the precision is sigma². The later tasks need `sigma` itself, which is in orders.",
    {"np.sqrt(precision)": "precision"},
)
task.sigmas.mistake(
    "The precision is not inverted",
    "It is 1 / sigma² that has the Gamma distribution, not sigma². A large Gamma draw is a "
    "precise model, and should give a small `sigma`.",
    {"1 / np.sqrt(precision)": "np.sqrt(precision)"},
)
task.sigmas.mistake(
    "One draw is repeated",
    "Without a `size`, the generator returns a single number. Copies of it say that `sigma` is "
    "known exactly. Each of the `n_draws` values should be a draw of its own.",
    {GAMMA: "np.full(n_draws, rng.gamma(a, 1 / d))"},
)

SCALING, FACTOR = "sigma[:, None] * ", "np.linalg.cholesky(V)"
task.betas.mistake(
    "Each `beta` is not scaled by its own `sigma`",
    "The covariance of row s is sigma[s]² V, so a noisy draw also has more widely spread "
    "coefficients. One average `sigma` cuts that link, and the pairs are no longer joint draws.",
    {SCALING: "sigma.mean() * "},
)
task.betas.mistake(
    "`sigma` is left out",
    "V is not the covariance of the coefficients. It is their covariance in units of sigma², so "
    "each row's distance from `b` still has to be stretched by that row's `sigma`.",
    {SCALING: ""},
)
task.betas.mistake(
    "Scaled by the variance",
    "Multiplying a random vector by c multiplies its covariance by c². To put sigma² into the "
    "covariance, the multiplier is the standard deviation.",
    {SCALING: "sigma[:, None] ** 2 * "},
)
task.betas.mistake(
    "The Cholesky factor is transposed",
    "L z has covariance L L', which is V. Your draws have covariance L' L, which is the same only "
    "when V is diagonal, as it is in the prior. Write out what L z becomes when z is a row. Note "
    "too that NumPy returns the lower factor, while SciPy returns the upper one by default.",
    {"root.T": "root"},
)
task.betas.mistake(
    "V is used in place of its square root",
    "Multiplying standard normals by V gives the covariance V V. As with one variable, the "
    "multiplier must be a square root of the variance that you want.",
    {FACTOR: "V"},
)
task.betas.mistake(
    "The coefficients are drawn independently",
    "The diagonal of V gives each coefficient the right spread, but loses their correlations. "
    "A prediction adds coefficients together, so its spread depends on those too.",
    {FACTOR: "np.diag(np.sqrt(np.diag(V)))"},
)

task.betas.equivalent(
    "b + sigma[:, None] * (z @ root.T) -> b - sigma[:, None] * (z @ root.T)",
    "A normal distribution is symmetric about its mean.",
)

NIGHTS = "rng.normal(means, sigma[:, None])"
task.nights.mistake(*NO_NOISE, {NIGHTS: "means"})
task.nights.mistake(*MEAN_SIGMA, {"sigma[:, None]": "sigma.mean()"})
task.nights.mistake(*PLUG_IN, {"beta @ X.T": "X @ beta.mean(axis=0)"})
task.nights.mistake(
    "The variance is used as the standard deviation",
    "We write N(mu, sigma²), but NumPy and SciPy take the standard deviation as their scale. "
    "`sigma` is already in orders, so pass it as it is.",
    {"sigma[:, None]": "sigma[:, None] ** 2"},
)
task.nights.mistake(
    "All the nights of a draw share one noise value",
    "The nights in a row share their parameters, but not their luck. A table of S draws and n "
    "nights needs S × n random numbers.",
    {NIGHTS: "means + rng.normal(0, sigma)[:, None]"},
)
task.nights.mistake(
    "`sigma` runs along the nights instead of the draws",
    "NumPy lines a 1-D array up with the last axis, which here is the nights. `sigma` has one "
    "value for each row, so it has to be shaped as a column.",
    {"sigma[:, None]": "sigma"},
)

task.implausible.mistake(
    "The wrong axis",
    "A data set is a row. Your second number is the share of columns with an implausible value, "
    "which goes to 1 as draws are added. The axis that you name is the one that disappears.",
    {"axis=1": "axis=0"},
)
task.implausible.mistake(
    "Only the lower limit is checked",
    "A prior can be absurd in both directions. A night counts if it is too low or too high.",
    {" | (orders > high)": ""},
)
task.implausible.mistake(
    "A night must break both limits",
    "No night is below `low` and above `high` at once, so nothing is ever counted. Either one is "
    "enough.",
    {" | ": " & "},
)
task.implausible.mistake(
    "Nights exactly on a limit are counted",
    "The limits themselves are plausible values: a night with no orders can happen. Count only "
    "what lies strictly beyond them.",
    {"< low": "<= low", "> high": ">= high"},
)

task.update.mistake(
    "V0 is used in place of its inverse",
    "Information adds as precision, not as variance. A wide prior has a large V0 and should "
    "count for little, so it enters every formula through its inverse.",
    {"np.linalg.inv(V0)": "V0"},
)
task.update.mistake(
    "V0 is inverted entry by entry",
    "`1 / V0` and `V0 ** -1` act on each entry separately. The formulas need the matrix inverse.",
    {"np.linalg.inv(V0)": "1 / V0"},
)
task.update.mistake(
    "The prior mean is left out",
    "The posterior mean is a compromise between `b0` and the data. Without the prior's term, the "
    "coefficients are pulled towards zero instead of towards `b0`.",
    {"precision0 @ b0 + ": ""},
)
task.update.mistake(
    "The precision is returned instead of V",
    "Adding the two precisions gives the inverse of V. More data should make V smaller, and "
    "yours grows.",
    {"return b, V,": "return b, np.linalg.inv(V),"},
)
task.update.mistake(
    "The shape grows by n instead of n / 2",
    "Each night's normal density has a factor 1 / sigma, which is the precision to the power of "
    "one half. So each night adds one half to the shape.",
    {"len(y) / 2": "len(y)"},
)
task.update.mistake(
    "The sums of squares are not halved",
    "The exponent of a normal density holds half the squared error, and that half carries over "
    "to `d`. Without it, sigma² comes out about twice too large.",
    {"squares / 2": "squares"},
)
task.update.mistake(
    "Only the residuals go into `d`",
    "The prior on the coefficients is scaled by `sigma`, so a large move from `b0` to `b` is also "
    "evidence of a large `sigma`. `d` needs that second sum of squares.",
    {" + shift @ precision0 @ shift": ""},
)

ORDERS = "rng.normal(mu, sigma)"
task.intervals.mistake(*NO_NOISE, {ORDERS: "mu"})
task.intervals.mistake(*PLUG_IN, {ORDERS: "rng.normal(mu.mean(), sigma)"})
task.intervals.mistake(*MEAN_SIGMA, {ORDERS: "rng.normal(mu, sigma.mean())"})
task.intervals.mistake(
    "Only some of the draws get a night",
    "The interval is right on average, but its ends move more from call to call than they need "
    "to. The tails hold few of the nights, so simulate one night for every draw.",
    {ORDERS: "rng.normal(mu[::8], sigma[::8])"},
)
task.intervals.mistake(
    "Each tail gets all that is left over",
    "A 90% interval leaves out 10% in all, which is 5% on each side. Yours leaves out 10% on each "
    "side, and so holds only 80%.",
    {"(1 - level) / 2, (1 + level) / 2": "1 - level, level"},
)
task.intervals.mistake(
    "Percentiles are confused with quantiles",
    "`np.percentile` counts from 0 to 100 and `np.quantile` from 0 to 1. Both ends of your "
    "intervals lie among the lowest 1% of the values.",
    {"np.quantile(mu": "np.percentile(mu", "np.quantile(orders": "np.percentile(orders"},
)
task.intervals.mistake(
    "The two intervals are swapped",
    "The interval for the mean comes first. It should be the narrower one, since it leaves out "
    "the night's own noise.",
    {"(mu, ends), np.quantile(orders, ends)": "(orders, ends), np.quantile(mu, ends)"},
)

task.split.mistake(
    "The average `sigma` is squared",
    "The noise part is the average of the variances. Squaring the average standard deviation "
    "gives less, because it loses the weight of the noisiest draws. Square first.",
    {"np.mean(sigma**2)": "np.mean(sigma) ** 2"},
)
task.split.mistake(
    "Standard deviations instead of variances",
    "It is variances that add up to the total. Both parts should be in squared orders.",
    {"sigma**2": "sigma", "np.var": "np.std"},
)
task.split.mistake(
    "The variance of `sigma` is taken for the noise",
    "That measures how unsure we are of the noise level, and it vanishes with enough data. The "
    "noise part is how large the noise variance is, on average.",
    {"np.mean(sigma**2)": "np.var(sigma)"},
)
task.split.mistake(
    "The two parts are swapped",
    "The noise part comes first, and is made from `sigma`. The parameter part is made from `mu`.",
    {"np.mean(sigma**2), np.var(mu)": "np.var(mu), np.mean(sigma**2)"},
)

RULE = "probability > cost / loss"
task.decision.mistake(
    "The threshold is 0.5",
    "Acting only on what is more likely than not ignores the stakes. If an overload costs five "
    "times as much as the riders, a risk well under a half is worth covering. Compare the two "
    "expected losses.",
    {RULE: "probability > 0.5"},
)
task.decision.mistake(
    "The ratio of cost to loss is upside down",
    "A larger loss should make you readier to act, so it must lower the threshold. With the "
    "ratio this way up, cheap riders are never called in.",
    {"cost / loss": "loss / cost"},
)
task.decision.mistake(
    "The cost is taken to be paid only on quiet nights",
    "The threshold C / (C + L) treats the riders as free whenever they turn out to be needed. "
    "Here they are paid whatever happens.",
    {"cost / loss": "cost / (cost + loss)"},
)
task.decision.mistake(
    "The decision is reversed",
    "`True` means calling in the riders. That should become the better choice as an overload "
    "becomes more likely.",
    {RULE: "probability < cost / loss"},
)
task.decision.mistake(
    "A night exactly at capacity counts as an overload",
    "With as many orders as the riders can carry, all are delivered. Only nights strictly above "
    "capacity bring the loss.",
    {"orders > capacity": "orders >= capacity"},
)
task.decision.equivalent(
    "probability > cost / loss -> probability >= cost / loss",
    "The task allows either action when the expected losses are equal.",
)
