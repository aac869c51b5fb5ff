"""A synthetic class with varied honest work, and copies planted in it.

Code is drawn from a lab's blind answers, other solutions and known mistakes. Prose is strung
together from phrases of the course's own text, so honest answers share far more than real ones do.
"""

import ast
import builtins
import functools
import random
import re
from collections import defaultdict

from courses import CHECKOUT

from autograder.base.notebooks import is_written, read_source
from autograder.course.blind_answers import blind_answers
from autograder.course.catalogue import translator
from autograder.course.edition import edition
from autograder.course.known_answers import source_of

REWORDED = 0.15  # the share of a copy's words
HAN = "\u4e00-\u9fff"
STYLE = {  # a unit of text, what joins units, what ends a sentence, and a sentence's length
    "en": (r"[A-Za-z']{2,}", " ", ". ", 14),
    "zh": (f"[{HAN}]{{1,2}}", "", "\u3002", 12),
}
ONE_LINE = {
    "en": "Because it ignores the uncertainty in the parameters.",
    "zh": "因为它忽略了参数的不确定性。",
}


@functools.cache
def _followers(language):
    """Which word follows which, in the text of every lab, with the model answers left out."""
    follow = defaultdict(list)
    for name in CHECKOUT.lab_names():
        known = translator(language, name).translations
        for cell in read_source(CHECKOUT.source(name)).cells:
            if cell.cell_type == "markdown" and not is_written(cell):
                text = re.sub(r"\$[^$]*\$|`[^`]*`", "", known.get(cell.source, cell.source))
                words = re.findall(STYLE[language][0], text.lower())
                for word, following in zip(words, words[1:] + words[:1], strict=True):
                    follow[word].append(following)
    return dict(follow)


class AlikeClass:
    def __init__(self, lab, language, size, seed, copies=10):
        self.lab, self.language = edition(lab, language), language
        self.rng = random.Random(f"{lab.name} {language} {seed}")
        self._words = list(_followers(language))
        self._code = {
            task.function: [source_of(lab, task, v) for v in (*task.alternatives, *task.mistakes)]
            for task in lab.tasks
        }
        for answer in blind_answers(lab):
            self._code[answer.function].append(answer.source)
        # Each question has stock sentences that many come up with.
        self._stock = {name: [self._sentence() for _ in range(12)] for name in lab.written}
        names = [f"student-{n:04}" for n in range(size)]
        self.rng.shuffle(names)
        self.answers = {name: self._honest() for name in names}
        self.planted = set()
        for source, copier in zip(names[:copies], names[copies : 2 * copies], strict=True):
            self.answers[copier] = self._copy(self.answers[source])
            self.planted.add(frozenset([source, copier]))
        self.paster, question = names[-1], self.rng.choice(lab.written)
        model = self.lab.cells[question].source.partition("=== BEGIN MARK SCHEME")[0]
        self.answers[self.paster][question] = re.sub(r"### \w+ SOLUTION", "", model).strip()

    def _sentence(self):
        _, space, _, length = STYLE[self.language]
        words = [self.rng.choice(self._words)]
        for _ in range(self.rng.randint(length // 2, length * 3 // 2)):
            words.append(self.rng.choice(_followers(self.language)[words[-1]]))
        return space.join(words)

    def _honest(self):
        rng, stop, answers = self.rng, STYLE[self.language][2], {}
        for name, options in self._code.items():
            popular = [1 / rank for rank in range(1, len(options) + 1)]
            answers[name] = rng.choices(options, popular)[0]
        for name, stock in self._stock.items():
            own = [self._sentence() for _ in range(rng.randint(2, 4))]
            text = stop.join([*own, *rng.sample(stock, rng.randint(0, 2))]) + stop
            answers[name] = ONE_LINE[self.language] if rng.random() < 0.15 else text
        return answers

    def _copy(self, answers):
        return {
            name: self.disguised(text, name) if name in self._code else self._reword(text)
            for name, text in answers.items()
        }

    def _reword(self, text):
        unit, space, stop, _ = STYLE[self.language]
        sentences = [re.findall(unit, sentence) for sentence in text.split(stop)]
        self.rng.shuffle(sentences)
        for words in sentences:
            for position in range(len(words)):
                if self.rng.random() < REWORDED:
                    words[position] = self.rng.choice(self._words)
        return stop.join(map(space.join, filter(None, sentences))) + stop

    def disguised(self, code, task):
        """Renamed, without comments, and with each function's first two statements swapped."""
        try:
            tree = ast.parse(code)
        except SyntaxError:
            return code
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        for node in names:
            if node.id in stored - {task, *dir(builtins)}:
                node.id = f"my_{node.id[::-1]}"
        for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
            body = function.body[1 if ast.get_docstring(function) else 0 :] or function.body
            function.body = [*body[1::-1], *body[2:]] if len(body) > 2 else body
        return ast.unparse(tree)
