"""Known mistakes in Lab 7, each as an edit to the model answer."""

from . import test_tasks as task

UNDERFLOW = (
    "The exponentials underflow",
    "exp(-900) is 0 in floating point, and the next step divides by it or takes its log. Only "
    "differences between the log values matter, so take out the largest before you leave the log "
    "scale.",
)
LOGS_AS_WEIGHTS = (
    "The log scores themselves are rescaled to add up to 1",
    "Log scores are large and negative, so this gives nearly equal weights, with the most on the "
    "worst model. The weights are proportional to their exponentials.",
)
AVERAGED_DRAWS = (
    "The models' draws are averaged",
    "Independent noise partly cancels in an average, so the result is narrower than the mixture, "
    "and can be narrower than every model. A mixture picks one model for each draw and keeps "
    "that model's value as it is.",
)
AVERAGED_LOGS = (
    "The log densities are averaged",
    "A mixture averages densities, and the log comes last. An average of logs is always lower, "
    "and lets one model's bad night ruin a forecast that another model would have saved.",
)
WEIGHTS_IGNORED = (
    "The weights are ignored",
    "This is the equal mixture, whatever weights are passed. Try weights of 1 and 0: you should "
    "get the first model back.",
)

SHIFTED = "elpd - elpd.max()"
task.pseudo.mistake(*UNDERFLOW, {SHIFTED: "elpd"})
task.pseudo.mistake(*LOGS_AS_WEIGHTS, {f"np.exp({SHIFTED})": "elpd"})
task.pseudo.mistake(
    "The formula for the deviance scale",
    "exp(-WAIC / 2) is meant for WAIC = -2 elpd, where lower is better. Your input is already "
    "elpd, where higher is better, so it needs neither the minus sign nor the half.",
    {SHIFTED: "-(elpd - elpd.max()) / 2"},
)
task.pseudo.mistake(
    "The elpd differences are halved",
    "The half belongs with WAIC = -2 elpd, where it cancels the 2. On the elpd scale, a lead of "
    "1 should multiply a model's weight by e.",
    {SHIFTED: f"({SHIFTED}) / 2"},
)
task.pseudo.mistake(
    "The weights do not add up to 1",
    "These are ratios to the best model. A mixture needs shares, so rescale them.",
    {" / raw.sum()": ""},
)

TRAIN, FIT = "days.iloc[:n_train]", "fit(train, model)"
task.training.mistake(
    "The weights saw the test nights",
    "Weights are part of the forecast, just as coefficients are. If they are computed from the "
    "whole table, the test nights have helped to build the forecast that they are meant to judge.",
    {TRAIN: "days"},
)
task.training.mistake(
    "The posterior saw the test nights",
    "You score only the training nights, but with draws from a fit to the whole table. The test "
    "orders reach the weights through those draws. Fit and score on the same training nights.",
    {FIT: "fit(days, model)"},
)
task.training.mistake(
    "WAIC is computed on the test nights",
    "WAIC is computed on the nights that the model was fitted to, and its penalty allows for "
    "that. Weights chosen on the test nights leave nothing fresh to test the mixture on.",
    {
        "draw_means(train,": "draw_means(days.iloc[n_train:], ",
        'train["orders"]': 'days.iloc[n_train:]["orders"]',
    },
)
task.training.mistake(
    "Off by one: the first test night is in training",
    "There should be exactly `n_train` training rows. Slicing by label includes its end, and the "
    "labels start at 0.",
    {TRAIN: "days.loc[:n_train]"},
)
task.training.mistake(
    "Off by one: the last training night is left out",
    "There should be exactly `n_train` training rows. `day_id` counts from 1, so the night whose "
    "day_id equals `n_train` is one of them.",
    {TRAIN: 'days[days["day_id"] < n_train]'},
)
task.training.mistake(
    "The same model is fitted every time",
    "Unless told otherwise, `fit` uses the quadratic model, so your weights differ only by Monte "
    "Carlo noise. Pass each name on.",
    {FIT: "fit(train)"},
)

CHOICE, PICK = "rng.choice(n_models, size=n_draws, p=weights)", "draws[models, rows]"
task.mix.mistake(*AVERAGED_DRAWS, {PICK: "np.tensordot(weights, draws[:, rows], 1)"})
task.mix.mistake(*WEIGHTS_IGNORED, {", p=weights": ""})
task.mix.mistake(
    "One model is chosen for the whole call",
    "Then all the rows come from a single model, and the doubt about which is right has gone. "
    "Choose again for every row.",
    {CHOICE: "rng.choice(n_models, p=weights)"},
)
task.mix.mistake(
    "Only the heaviest model is used",
    "That is model selection. In a mixture, a model with weight 0.2 supplies about a fifth of "
    "the rows.",
    {CHOICE: "np.argmax(weights)"},
)
task.mix.mistake(
    "Each night chooses its own model",
    "Every single night comes out right, but a row is meant to be one possible future under one "
    "model. Totals over several nights would be too narrow. Choose once for the whole row.",
    {
        "size=n_draws, p=": "size=(n_draws, draws.shape[2]), p=",
        PICK: "draws[models, rows[:, None], np.arange(draws.shape[2])]",
    },
)
task.mix.mistake(
    "Each model gets a fixed number of rows",
    "Rounding weight × n_draws is close to the mixture when there are many draws, but the rows "
    "are no longer independent and a light model may never appear. The task asks for a random "
    "choice of model in every row.",
    {CHOICE: "np.repeat(np.arange(n_models), np.round(weights * n_draws).astype(int))"},
)

MIXED = "special.logsumexp(log_densities, b=weights[:, None], axis=0)"
task.density.mistake(*AVERAGED_LOGS, {MIXED: "weights @ log_densities"})
task.density.mistake(*WEIGHTS_IGNORED, {"b=weights[:, None]": "b=1 / len(weights)"})
task.density.mistake(*UNDERFLOW, {MIXED: "np.log(weights @ np.exp(log_densities))"})
task.density.mistake(
    "The weights multiply the logs",
    "A weight multiplies a density. On the log scale that is adding the log of the weight, "
    "whereas multiplying the log raises the density to a power.",
    {"log_densities, b=weights[:, None]": "log_densities * weights[:, None]"},
)
task.density.mistake(
    "The weights are added to the logs",
    "Multiplying a density by a weight adds the log of that weight to the log density, not the "
    "weight itself.",
    {"log_densities, b=weights[:, None]": "log_densities + weights[:, None]"},
)

ORDERS, ENDS = "mixture_draws(draws, weights, n_draws, rng)", "[0.05, 0.95]"
task.score.mistake(
    *AVERAGED_DRAWS,
    {ORDERS: "np.tensordot(weights, draws[:, rng.integers(draws.shape[1], size=n_draws)], 1)"},
)
task.score.mistake(
    *AVERAGED_LOGS, {"mixture_log_density(log_densities, weights)": "(weights @ log_densities)"}
)
task.score.mistake(
    "The models' interval ends are averaged",
    "Averaged ends give an interval of average width, however much the models disagree. In a "
    "mixture, disagreement is extra uncertainty. Take quantiles of the mixed draws.",
    {f"np.quantile(orders, {ENDS}, axis=0)": f"weights @ np.quantile(draws, {ENDS}, axis=1)"},
)
task.score.mistake(
    "An 80% interval",
    "The two tails share the 10% that a 90% interval leaves out.",
    {ENDS: "[0.1, 0.9]"},
)
task.score.mistake(
    "One interval for all nights",
    "Quantiles of the whole array mix warm nights with cold ones. Each night has its own "
    "forecast, in its own column, and needs its own interval.",
    {", axis=0": ""},
)
task.score.mistake(
    "Only one end of the interval is checked",
    "A night can miss on either side. It is covered only if it lies between the two ends.",
    {"(lower <= y) & ": ""},
)
for mutant in ("lower <= y -> lower < y", "y <= upper -> y < upper"):
    task.score.equivalent(mutant, "The task rules out orders that fall exactly on an end.")

BAYES = "pseudo_weights(log_marginals + np.log(prior))"
task.bma.mistake(
    "The prior probabilities are ignored",
    "Marginal likelihoods alone give posterior probabilities only if the models were equally "
    "likely beforehand. Bayes' rule multiplies each by its prior probability.",
    {" + np.log(prior)": ""},
)
task.bma.mistake(
    "The prior is added without its log",
    "A product of probabilities is a sum of their logs. The marginal likelihoods are already "
    "logs, but the prior probabilities are not.",
    {"np.log(prior)": "prior"},
)
task.bma.mistake(
    "The prior is applied after normalising",
    "Your ratios are right, but the weights no longer add up to 1. Rescaling must come last.",
    {BAYES: "prior * pseudo_weights(log_marginals)"},
)
task.bma.mistake(
    *UNDERFLOW, {BAYES: "prior * np.exp(log_marginals) / (prior @ np.exp(log_marginals))"}
)

LOSS = "-np.sum(np.log(weights @ densities))"
task.stacking.mistake(
    "Pseudo-weights again",
    "Exponentiated totals judge each model alone. Stacking judges the blend, night by night, so "
    "a model with a poor total earns weight if it does well where the others fail.",
    {"result.x": "pseudo_weights(log_densities.sum(axis=1))"},
)
task.stacking.mistake(
    "The score is minimised",
    "An optimiser that minimises finds the worst blend unless you hand it minus the score.",
    {LOSS: LOSS[1:]},
)
task.stacking.mistake(
    "The weighted average of log densities is maximised",
    "That score is linear in the weights, so it always puts everything on the single best model. "
    "Blend the densities first, and take the log of the blend.",
    {LOSS: "-np.sum(weights @ log_densities)"},
)
task.stacking.mistake(
    "Nothing makes the weights add up to 1",
    "Larger weights always raise the score, so the optimiser pushes them as high as it "
    "can. The blend is a density only if they add up to 1, and the search must know that.",
    {", constraints=total": ""},
)
task.stacking.mistake(
    "Only one round of sharing the credit",
    "One round moves the weights the right way, but each night's shares depend on the weights "
    "that you started from. Repeat until the score stops rising.",
    {"result.x": "np.mean(densities / densities.sum(axis=0), axis=1)"},
)
for start in ("np.ones(n_models) * n_models", "np.ones(n_models)"):
    task.stacking.equivalent(
        f"np.ones(n_models) / n_models -> {start}", "The score is concave, so any start will do."
    )
task.stacking.equivalent("[(0, None)] * n_models -> [(0, None)]", "SciPy repeats a single bound.")
task.stacking.equivalent("np.sum -> np.mean", "The mean and the total peak at the same weights.")
