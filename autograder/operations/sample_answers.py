"""Written answers for a synthetic class, cut from the model answer so that any lab has some."""

import random
import re

from autograder.course.lab import Lab
from autograder.course.rubric import rubrics_of

LABEL = "*Synthetic answer.*"
SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z$`])")
NUMBER = re.compile(r"(?<![\w^{\\])\d[\d,.]*\d%?")
OPENINGS = ("", "", "I think this is how it works.", "Going by my output:", "In short:")
EVASIONS = (
    "I ran out of time for this one.",
    "It is because of randomness. With more draws everything would converge to the truth.",
    "The numbers are in the output above, and they show that the model is correct.",
    "Both look about the same to me, so I do not think that it matters which we use.",
    "By Bayes' rule, $p(\\theta \\mid y) \\propto p(y \\mid \\theta)\\,p(\\theta)$, so it follows.",
)


def written_samples(lab: Lab, student: str) -> dict[str, str]:
    """Whole, half, vague and beside the point. A few students share the very same words."""
    answers = {}
    for name, rubric in rubrics_of(lab.source, {}).items():
        if lab.cells[name].cell_type == "markdown":
            text = _varied(rubric.model_answer, random.Random(f"{name}/{student}"))
            answers[name] = f"{LABEL} {text}"
    return answers


def _varied(model: str, rng: random.Random) -> str:
    sentences = SENTENCE_END.split(model)
    middle = (len(sentences) + 1) // 2
    kinds = (
        sentences,
        sentences[:middle],
        [*sentences[:middle], rng.choice(EVASIONS)],
        sentences[middle:] or sentences,
        [s for s in sentences if not NUMBER.search(s)] or sentences[:1],
        [sentences[i] for i in sorted(rng.sample(range(len(sentences)), middle))],
    )
    if rng.random() < 0.2:
        return rng.choice(EVASIONS)
    [kept] = rng.choices(kinds, weights=(3, 1, 1, 1, 1, 1))
    return " ".join([rng.choice(OPENINGS), *kept]).strip()
