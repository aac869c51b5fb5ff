"""Chapter 19 from start to finish: will tomorrow night's orders exceed the riders' capacity?

    python examples/chapter19.py [FOLDER_FOR_PLOTS]

The simulated figures differ from the book's by Monte Carlo error; most exact ones are shown too.
"""

import sys
from pathlib import Path

import numpy as np

import reference as ref
from labkit import load_delivery

CAPACITY = 700
TOMORROW = {"temp_c": 4, "rain": 1, "weekend": 1, "subsidy": 1}
FORMULAS = {
    "linear": "orders ~ temp_c + rain + weekend + subsidy",
    "quadratic": "orders ~ temp_c + I(temp_c^2) + rain + weekend + subsidy",
    "interaction": "orders ~ temp_c + I(temp_c^2) + rain * weekend + subsidy",
}


def show(heading, *results):
    print(f"\n== {heading} ==", *results, sep="\n")


rng = np.random.default_rng(19)
days = load_delivery()
fits = {name: ref.fit(formula, days, ref.chapter_prior) for name, formula in FORMULAS.items()}
quadratic = fits["quadratic"]

before = ref.Pooled(quadratic.prior_predictive())
show(
    "19.2.4 Does the prior give plausible orders?",
    before.summary(level=0.99).round(2),
    f"P(orders < 0) = {before.cdf(0)[0]:.4f}, P(orders > 1200) = {before.exceedance(1200)[0]:.4f}",
)

draws = quadratic.sample(5000, rng)
mu = draws.mu(TOMORROW)
show("19.2.5 The coefficients", quadratic)
show("Tomorrow's expected orders", quadratic.conditional_mean(TOMORROW))
show("Tomorrow's actual orders", quadratic.predictive(TOMORROW), quadratic.variance_split(TOMORROW))
show(
    f"P(orders > {CAPACITY})",
    f"exact      {quadratic.predictive(TOMORROW).exceedance(CAPACITY)[0]:.4f}",
    f"simulated  {ref.simulated_exceedance(mu, draws.sigma, CAPACITY, rng)}",
    f"averaged   {ref.averaged_exceedance(mu, draws.sigma, CAPACITY)}",
)

statistics = ref.statistics.chapter(days.rain)
checks = ref.predictive_checks(days.orders, draws.predict(rng=rng), statistics)
show("19.3 What can the model not reproduce?", checks)

show("19.4.1 The Bayes factor for 28 successes in 40 depends on the prior")
for a in (0.5, 1, 10, 100, 1000):
    log_bf = ref.log_bayes_factor(28, 40, a)
    probability = ref.posterior_probability(log_bf)
    print(f"a = {a:<5} BF10 = {np.exp(log_bf):.3f}  P(M1 | y) = {probability:.4f}")

logliks = {name: fit.sample(4000, rng).loglik() for name, fit in fits.items()}
waics = {name: ref.waic(loglik) for name, loglik in logliks.items()}
loos = {name: ref.psis_loo(loglik) for name, loglik in logliks.items()}
show("19.4.2 WAIC", ref.compare(waics))
show(
    "19.4.3 PSIS-LOO, and the exact value", loos["interaction"], ref.exact_loo(fits["interaction"])
)

for name, fit in fits.items():
    show(f"19.5 The last 55 days, {name} model", ref.holdout(fit, threshold=CAPACITY))
origins = range(110, 220, 22)
rolling = {
    name: ref.rolling_origin(fit, origins=origins, horizon=22, threshold=CAPACITY)
    for name, fit in fits.items()
}
show("Five rolling origins", ref.compare(rolling))

weights = ref.pseudo_weights(waics)
mixture = ref.MixedModel(fits, weights).predictive(TOMORROW)
show("19.6.1 Three kinds of weight", weights, ref.bma_weights(fits), ref.stacking_weights(loos))
show("Tomorrow under the pseudo-weights", mixture)
show(
    "19.6.2 Call in riders, if that costs 300 and being short loses 1000?",
    ref.cost_loss_decision(mixture.exceedance(CAPACITY), cost=300, loss=1000),
)

repaired = ref.fit_group_variances(
    FORMULAS["interaction"], days, "rain", ref.chapter_prior, rng=rng
)
show(
    "Answering the failed check with a variance for each kind of weather",
    repaired,
    ref.predictive_checks(days.orders, repaired.predict(rng=rng), statistics, chains=4),
)

if len(sys.argv) > 1:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    ref.plots.predictive_checks(checks).savefig(folder / "checks.png")
    ref.plots.bayes_factor_curve([24, 28, 32], 40).savefig(folder / "bayes_factor.png")
    ref.plots.comparison(ref.compare(waics)).savefig(folder / "comparison.png")
    ref.plots.pareto_k(loos["interaction"]).savefig(folder / "pareto_k.png")
    ref.plots.rolling_scores(rolling).savefig(folder / "rolling.png")
    ref.plots.traces(repaired.convergence).savefig(folder / "traces.png")
