"""Known mistakes in Lab 1, each as an edit to the model answer."""

from . import test_tasks as task

NO_NOISE = (
    "The night's own noise is left out",
    "`mu` is the average over all nights like tomorrow. Any one night scatters around it with "
    "standard deviation `sigma`, and that scatter is most of the uncertainty. Without it you "
    "describe the mean, not the orders.",
)
PLUG_IN = (
    "The posterior mean is plugged in for `mu`",
    "Replacing every draw of `mu` by their average treats the mean as known. The predictive "
    "distribution then comes out too narrow. With 220 nights of data you can hardly see it; with "
    "a wide posterior you can. Let each draw keep its own `mu`.",
)
MEAN_SIGMA = (
    "One average `sigma` for all draws",
    "`sigma` is uncertain too, and each value belongs with its own `mu`. Draws with a large "
    "`sigma` supply most of the extreme nights, and an average `sigma` loses them.",
)
VARIANCE_AS_SD = (
    "The variance is used as the standard deviation",
    "We write N(mu, sigma²), but NumPy and SciPy take the standard deviation as their scale. "
    "`sigma` is already in orders, so pass it as it is.",
)
LOWER_TAIL = (
    "The lower tail",
    "This is the probability of staying within capacity. An overload is the other side: check "
    "that your answer falls as the threshold rises.",
)
SHARED_NOISE = (
    "One random number is shared by all draws",
    "Without a `size`, the generator returns a single number, so every simulated night is lucky "
    "or unlucky together and the errors never average out. Each draw needs noise of its own.",
)
ROOT_OF_S = (
    "Divided by S instead of its square root",
    "It is the variance of a mean that falls as 1/S. The standard error is its square root, so "
    "four times the draws only halve it.",
)
ONE_VALUE = (
    "The spread of one value, not of their mean",
    "This is how much a single draw's value varies, and it does not shrink as draws are added. "
    "The estimate averages S of them, which divides that spread by the square root of S.",
)

NIGHTS = "rng.normal(mu, sigma)"
task.simulate.mistake(*NO_NOISE, {NIGHTS: "mu"})
task.simulate.mistake(*PLUG_IN, {NIGHTS: "rng.normal(mu.mean(), sigma)"})
task.simulate.mistake(*MEAN_SIGMA, {NIGHTS: "rng.normal(mu, sigma.mean())"})
task.simulate.mistake(*VARIANCE_AS_SD, {NIGHTS: "rng.normal(mu, sigma**2)"})
task.simulate.mistake(*SHARED_NOISE, {NIGHTS: "mu + sigma * rng.normal()"})

ORDERS = "simulate_orders(mu, sigma, rng)"
task.simulated.mistake(*NO_NOISE, {ORDERS: "mu"})
task.simulated.mistake(*PLUG_IN, {ORDERS: "rng.normal(mu.mean(), sigma)"})
task.simulated.mistake(*MEAN_SIGMA, {ORDERS: "rng.normal(mu, sigma.mean())"})
task.simulated.mistake(*VARIANCE_AS_SD, {ORDERS: "rng.normal(mu, sigma**2)"})
task.simulated.mistake(*LOWER_TAIL, {"orders > threshold": "orders < threshold"})
task.simulated.mistake(*SHARED_NOISE, {ORDERS: "mu + sigma * rng.normal()"})
task.simulated.mistake(
    "The averaged value is passed off as simulated",
    "Averaging tail probabilities gives the right centre, but it is the other estimator. This "
    "one counts simulated nights, so it must vary from call to call even on the same draws. The "
    "lab compares the two, and needs both.",
    {"np.mean(orders > threshold)": "np.mean(stats.norm.sf(threshold, mu, sigma))"},
)
task.simulated.mistake(
    "Several nights for each draw",
    "More nights per draw do reduce the noise, but then the standard error of Task 4 no longer "
    "describes your estimate. The task asks for exactly one night per draw.",
    {ORDERS: "rng.normal(mu, sigma, size=(5, len(mu)))"},
)
task.simulated.equivalent(
    "orders > threshold -> orders >= threshold", "A continuous draw never equals the threshold."
)

TAILS = "stats.norm.sf(threshold, mu, sigma)"
task.averaged.mistake(*NO_NOISE, {TAILS: "mu > threshold"})
task.averaged.mistake(*PLUG_IN, {TAILS: "stats.norm.sf(threshold, mu.mean(), sigma)"})
task.averaged.mistake(*MEAN_SIGMA, {TAILS: "stats.norm.sf(threshold, mu, sigma.mean())"})
task.averaged.mistake(*VARIANCE_AS_SD, {TAILS: "stats.norm.sf(threshold, mu, sigma**2)"})
task.averaged.mistake(*LOWER_TAIL, {"norm.sf": "norm.cdf"})
task.averaged.mistake(
    "The tail of the average instead of the average of the tails",
    "A tail probability is not linear in `mu` and `sigma`, so the order matters. Find each "
    "draw's probability first and average last. Averaging first ignores the whole posterior "
    "uncertainty.",
    {TAILS: "stats.norm.sf(threshold, mu.mean(), sigma.mean())"},
)

task.simulated_se.mistake(*ROOT_OF_S, {" / n_draws)": ") / n_draws"})
task.simulated_se.mistake(*ONE_VALUE, {" / n_draws": ""})
task.simulated_se.mistake(
    "The variance instead of the standard error",
    "p(1 - p)/S is in squared units. Take the square root to get an error that can stand beside "
    "the estimate.",
    {"np.sqrt": ""},
)

task.averaged_se.mistake(*ROOT_OF_S, {"np.sqrt(len(tails))": "len(tails)"})
task.averaged_se.mistake(*ONE_VALUE, {" / np.sqrt(len(tails))": ""})
task.averaged_se.mistake(
    "The formula for 0s and 1s",
    "p(1 - p) is the variance of an indicator. The values averaged here are probabilities, "
    "which vary much less. That is the whole gain, so measure their own spread.",
    {"np.std(tails, ddof=1)": "np.sqrt(tails.mean() * (1 - tails.mean()))"},
)
for mutant in ("1 -> 0", "np.std(tails, ddof=1) -> np.std(tails)"):
    task.averaged_se.equivalent(mutant, "The task allows either divisor.")
task.averaged_se.equivalent("stats.norm.sf -> stats.norm.cdf", "q and 1 - q have the same spread.")

REDRAW = "        mu, sigma = draw_posterior(n_draws, rng)\n"
task.repeat.mistake(
    "Every repeat reuses the same posterior draws",
    "The averaged estimator is a fixed function of the draws, so with the same draws it never "
    "moves and seems to have no error. Which draws you happened to get is part of the Monte "
    "Carlo error: draw again inside the loop.",
    {REDRAW: "", "": "mu, sigma = draw_posterior(n_draws, rng)"},
)
task.repeat.mistake(
    "The number of repeats is used as the number of draws",
    "`n_draws` sets how precise each estimate is. `n_repeats` only sets how many estimates you "
    "look at, and should not change their spread.",
    {"draw_posterior(n_draws, rng)": "draw_posterior(n_repeats, rng)"},
)
task.repeat.mistake(
    "The two columns are swapped",
    "Both columns have the same centre, so only the spread gives this away. The simulated "
    "estimates should be the noisier ones.",
    {": simulated,": ": averaged,", ": averaged}": ": simulated}"},
)

task.needed.mistake(
    "The error is taken to fall as 1/S",
    "The standard error falls with the square root of the number of draws. A tenth of the error "
    "takes a hundred times the draws.",
    {" ** 2": ""},
)
task.needed.mistake(
    "Rounded down",
    "The exact solution is rarely a whole number, and the one below it just misses the target. "
    "Round up.",
    {"np.ceil": "np.floor"},
)
task.needed.mistake(
    "The ratio of errors is upside down",
    "A target smaller than the pilot's error must need more draws than the pilot had. Try your "
    "formula on a case where you know the direction.",
    {"se / target_se": "target_se / se"},
)
