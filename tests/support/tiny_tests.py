from autograder.rule import Answer, Generator, Task, draws, read

predict = Task("simulate_new", "Simulate a new observation")


@predict.stochastic(3)
def test_distribution(answer: Answer, rng: Generator) -> None:
    """Each value is normal, with its own draw's mean and sd"""
    mu, sigma = rng.normal(0, 20, 4000), rng.uniform(2, 12, 4000)
    mu[-2:] = 100, -100  # so that a slip in the last entry shows
    values = read.array(answer(mu, sigma, rng), 4000)
    draws.normal("the values", values, mu, sigma)


@predict.repeats_differ(1)
def test_repeats_differ(rng: Generator) -> tuple[object, ...]:
    """Repeated calls give different values"""
    return rng.normal(50, 10, 20), rng.uniform(2, 12, 20), rng


predict.mistake(
    "The variance is used as the standard deviation",
    "NumPy takes the standard deviation as its scale.",
    {"rng.normal(mu, sigma)": "rng.normal(mu, sigma**2)"},
)
