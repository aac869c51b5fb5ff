from autograder.rule import Generator, Task

predict = Task("simulate_new", "Simulate a new observation")


@predict.behaves_as_model
def test_predictions(rng: Generator) -> tuple[object, ...]:
    return rng.normal(0, 20, 50), rng.uniform(2, 12, 50), rng
