"""Known mistakes in Lab 6, each as an edit to the model answer."""

from . import test_tasks as task

SHUFFLED = (
    "The nights are shuffled",
    "After a shuffle the model trains on nights that come later than the ones it forecasts, "
    "which no dispatcher can do. Any drift in demand is then hidden from the test. Keep the "
    "table in time order and cut it at the origin.",
)
ONE_TOO_MANY = (
    "Off by one: the first test night is also in training",
    "Origin t means t training nights. Row positions start at 0, so the row at position t is "
    "already the first night to be forecast. Beware that slicing by label includes its end.",
)
ONE_TOO_FEW = (
    "Off by one: the origin's own night is left out",
    "The forecast is made once night t is over, so that night is known and belongs in training. "
    "Count your training rows: origin t should give exactly t of them.",
)
FUTURE_ROWS = (
    "Nights after the window are in training",
    "Leaving out only the test nights is cross-validation. A forecast made at the origin cannot "
    "use anything that happens later, whether or not those nights are being scored.",
)
PLUG_IN = (
    "The posterior mean is plugged in for `mu`",
    "Replacing the draws of `mu` by their average treats the mean as known. That matters most at "
    "early origins, where the posterior is wide. Let each draw keep its own `mu`.",
)
MEAN_SIGMA = (
    "One average `sigma` for all draws",
    "`sigma` is uncertain too, and each value belongs with its own row of `mu`. Draws with a "
    "large `sigma` make the tails, and an average loses them.",
)
VARIANCE_AS_SD = (
    "The variance is used as the standard deviation",
    "We write N(mu, sigma²), but NumPy and SciPy take the standard deviation as their scale. "
    "`sigma` is already in orders, so pass it as it is.",
)

TRAIN, TEST = "days.iloc[:origin]", "days.iloc[origin : origin + horizon]"
OTHERS = "days.drop(days.index[origin : origin + horizon])"
task.split.mistake(*SHUFFLED, {"": "days = days.sample(frac=1, random_state=0)"})
task.split.mistake(*ONE_TOO_MANY, {TRAIN: "days.loc[:origin]"})
task.split.mistake(*ONE_TOO_FEW, {TRAIN: "days.iloc[: origin - 1]"})
task.split.mistake(*FUTURE_ROWS, {TRAIN: OTHERS})
task.split.mistake(
    "Off by one: the test window starts a night late",
    "The first test night has day_id t + 1, but positions start at 0, so it sits at position t. "
    "No night should fall between the training and test tables.",
    {TEST: "days.iloc[origin + 1 : origin + horizon + 1]"},
)
task.split.mistake(
    "Both slices include their end",
    "Slicing by label includes the last label, unlike slicing by position. Each table gets one "
    "row too many, and one night is in both. Count the rows of each.",
    {TRAIN: "days.loc[:origin]", TEST: "days.loc[origin : origin + horizon]"},
)
task.split.mistake(
    "The test window runs to the end of the table",
    "The model is refitted after `horizon` nights, so later nights belong to later origins. "
    "Without that limit they would be scored again and again.",
    {TEST: "days.iloc[origin:]"},
)

ORDERS = "rng.normal(mu, sigma[:, None])"
task.interval.mistake(
    "The interval of the mean",
    "Quantiles of `mu` say where the average of many such nights lies. One night scatters around "
    "that average with standard deviation `sigma`, so this interval misses most nights. Simulate "
    "orders first, and take their quantiles.",
    {ORDERS: "mu"},
)
task.interval.mistake(*PLUG_IN, {ORDERS: "rng.normal(mu.mean(axis=0), sigma[:, None])"})
task.interval.mistake(*MEAN_SIGMA, {ORDERS: "rng.normal(mu, sigma.mean())"})
task.interval.mistake(*VARIANCE_AS_SD, {ORDERS: "rng.normal(mu, sigma[:, None] ** 2)"})
task.interval.mistake(
    "The whole of 1 - level is cut from each side",
    "The two tails share what the interval leaves out. The 10% and 90% quantiles enclose only 80%.",
    {"(1 - level) / 2": "1 - level"},
)
task.interval.mistake(
    "`level` is ignored",
    "Your interval is right at 90% and the same at every other level. Work out the two tail "
    "probabilities from the argument.",
    {"(1 - level) / 2": "0.05"},
)
task.interval.mistake(
    "Quantiles are taken across nights",
    "Rows are draws and columns are nights. Each night needs the quantiles of its own column, so "
    "there should be as many intervals as nights.",
    {"axis=0": "axis=1"},
)
task.interval.mistake(
    "Mean plus or minus so many standard deviations",
    "That rule assumes a normal predictive distribution. A mixture over posterior draws can be "
    "skewed or heavy-tailed, and quantiles of the simulated orders need no such assumption.",
    {
        "np.quantile(orders, [tail, 1 - tail], axis=0)": (
            "stats.norm.interval(level, orders.mean(axis=0), orders.std(axis=0))"
        )
    },
)

AVERAGE = "special.logsumexp(loglik, axis=0) - np.log(len(sigma))"
task.density.mistake(
    "The mean of the logs",
    "The predictive density is the average of the draws' densities, and the log comes last. "
    "Averaging logs always gives less, and punishes a model for its posterior uncertainty.",
    {AVERAGE: "loglik.mean(axis=0)"},
)
task.density.mistake(
    "The densities are added but not averaged",
    "Your score rises with the number of draws, though the forecast is no better. An average "
    "divides by S, which on the log scale is a subtraction.",
    {" - np.log(len(sigma))": ""},
)
task.density.mistake(
    "The densities underflow",
    "Far from the forecast every density rounds to 0, and one such night would make a whole "
    "window's score minus infinity. Stay on the log scale while you average.",
    {AVERAGE: "np.log(np.exp(loglik).mean(axis=0))"},
)
task.density.mistake(*PLUG_IN, {"logpdf(y, mu,": "logpdf(y, mu.mean(axis=0),"})
task.density.mistake(*MEAN_SIGMA, {"sigma[:, None]": "sigma.mean()"})
task.density.mistake(*VARIANCE_AS_SD, {"sigma[:, None]": "sigma[:, None] ** 2"})

FIT = "fit(train, model)"
task.rolling.mistake(
    "The model is fitted to the whole table",
    "The posterior has then seen the very orders that it is asked to forecast, and its scores "
    "flatter it. At each origin, fit to the nights that were known at the time.",
    {FIT: "fit(days, model)"},
)
task.rolling.mistake(*FUTURE_ROWS, {FIT: f"fit({OTHERS}, model)"})
task.rolling.mistake(*ONE_TOO_MANY, {FIT: "fit(days.loc[:origin], model)"})
task.rolling.mistake(*ONE_TOO_FEW, {FIT: "fit(days.iloc[: origin - 1], model)"})
task.rolling.mistake(
    "The model is fitted only once",
    "Your first window is right, but later ones still use the first origin's posterior. By then "
    "more nights are known. Refit at every origin.",
    {FIT: "fit(days.iloc[: origins[0]], model)"},
)
task.rolling.mistake(
    "The model is fitted to the test nights",
    "A posterior learns from the table given to `fit`, and forecasts the table given to "
    "`draw_means`. The first must be the past and the second the window.",
    {FIT: "fit(test, model)"},
)
task.rolling.mistake(
    "`model` is ignored",
    "Unless told otherwise, `fit` uses the quadratic model, so all three candidates would get "
    "the same forecasts. Pass the name on.",
    {FIT: "fit(train)"},
)
task.rolling.mistake(*VARIANCE_AS_SD, {"(test, mu, sigma,": "(test, mu, sigma**2,"})

task.scores.mistake(
    "The mean squared error, without its root",
    "The mean of squared errors is in squared orders. Its square root is in orders, and can be "
    "read as the size of a typical miss.",
    {"np.sqrt": ""},
)
task.scores.mistake(
    "The root is taken before the mean",
    "The root of each squared error is just its size, so this is the mean absolute error. RMSE "
    "averages the squares first, which makes large misses count for more.",
    {"np.sqrt(np.mean(": "np.mean(np.sqrt("},
)
task.scores.mistake(
    "The log densities are summed",
    "A total grows with the number of nights, so a window could not be set beside the pooled "
    "table. This score is the mean per night.",
    {'["log_density"].mean()': '["log_density"].sum()'},
)
task.scores.mistake(
    "A night on the threshold counts as a peak",
    "`p_peak` is the probability of strictly more orders than the threshold, and the outcome "
    "must be the same event. Orders are whole numbers, so ties do happen.",
    {"y > threshold": "y >= threshold"},
)
task.scores.mistake(
    "The probability is rounded to yes or no",
    "That is the share of wrong calls, and it treats 0.51 like 0.99. The Brier score uses the "
    "probability itself, so that confidence is rewarded only when it is earned.",
    {'forecasts["p_peak"]': 'forecasts["p_peak"].round()'},
)
task.scores.mistake(
    "Only one end of the interval is checked",
    "A night can miss on either side. It is covered only if it is at least `lower` and also at "
    "most `upper`.",
    {'(forecasts["lower"] <= y) & ': ""},
)
task.scores.mistake(
    "A night on an end counts as a miss",
    "The task's intervals include both of their ends. Look at your two comparisons.",
    {'"] <= y)': '"] < y)', "(y <= ": "(y < "},
)

SE = "np.sqrt(len(gaps) * gaps.var())"
task.compare.mistake(
    "The standard error is not paired",
    "A surprising night lowers both models' scores together, and that shared luck cancels in the "
    "difference. Adding the two models' variances keeps it in. Subtract night by night first.",
    {"gaps.var()": '(first["log_density"].var() + second["log_density"].var())'},
)
task.compare.mistake(
    "The standard error of the mean, beside a total",
    "The gap is a sum of n differences, and the variance of a sum grows with n. Dividing by n "
    "gives the error of the mean, and makes the gap look n times as certain as it is.",
    {SE: "np.sqrt(gaps.var() / len(gaps))"},
)
task.compare.mistake(
    "Nights are counted instead of windows",
    "A win is a window in which the first model's total is the higher. Add up the differences "
    "within each origin before you look at their sign.",
    {"by_window > 0": "gaps > 0"},
)
task.compare.mistake(
    "A tie counts as a win",
    "Then a model compared with itself would win every window. A win needs a higher total.",
    {"by_window > 0": "by_window >= 0"},
)
task.compare.mistake(
    "The difference is the wrong way round",
    "A higher log density is better, so a positive gap should mean that `first` is ahead.",
    {"": "first, second = second, first"},
)
task.compare.equivalent(
    "gaps.groupby(first['origin']).sum -> gaps.groupby(first['origin']).mean",
    "A window's mean has the same sign as its total.",
)

ORIGINS = "sorted(range(n_days - horizon, min_train - 1, -horizon))"
task.design.mistake(
    "The last window runs past the table",
    "An origin needs a whole window of nights after it. A short last window would have noisier "
    "scores than the others, and slicing will not warn you about it.",
    {ORIGINS: "list(range(min_train, n_days, horizon))"},
)
task.design.mistake(
    "Off by one: a window that just fits is dropped",
    "An origin whose window ends on the table's last night is allowed, and so is one with "
    "exactly `min_train` nights. Remember that `range` stops before its end.",
    {ORIGINS: "list(range(min_train, n_days - horizon, horizon))"},
)
task.design.mistake(
    "The windows overlap",
    "A night that is forecast twice counts twice, and the standard error of Task 6 would treat "
    "the copies as new evidence. Keep the origins at least a horizon apart.",
    {ORIGINS: "list(range(min_train, n_days - horizon + 1))"},
)
task.design.mistake(
    "`min_train` is ignored",
    "With very few training nights the forecast is mostly the prior, and says little about the "
    "model that will be in use. Origin t has t training nights, so t has a lower limit.",
    {"min_train - 1": "0"},
)
