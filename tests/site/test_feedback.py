"""What students and instructors read: comments, pictures, weights and the report's names."""

import json
import re
from dataclasses import replace
from urllib.parse import unquote

from courses import submit
from marking import hand_in
from week import LAB, QUESTION, TASK, read_rows

from autograder.base.notebooks import grade_id, read_source, to_bytes
from autograder.course.results import Explanation, Phrase, TaskResult
from autograder.course.rubric import rubrics_of
from autograder.steps.marking.lab_class import read_class
from autograder.steps.report.class_report import class_report
from autograder.steps.report.feedback_notebook import feedback_notebook

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8"
    "z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def test_a_comment_is_rendered_beside_the_question_and_the_answer(tiny):
    hand_in(tiny, {"a": "My *own* words"})
    tiny.mark_all("1", "Nearly: see **this**, $x^2$")
    section = tiny.page("a").partition(f'<section id="{QUESTION}">')[2].partition("</section>")[0]
    asked = rubrics_of(tiny.lab.source, {})[QUESTION].question[:20]
    parts = asked, "My <em>own</em> words", "<strong>this</strong>", "<msup>"
    places = [section.index(part) for part in parts]
    assert places == sorted(places)
    assert tiny.page("a").index(f'id="{QUESTION}"') < tiny.page("a").index(f'id="{TASK}"')
    cells = json.loads(feedback_notebook(tiny.page("a")))["cells"]
    assert "<blockquote><p>Nearly: see <strong>this</strong>, $x^2$</p>" in "".join(
        cells[1]["source"]
    )


def test_pictures_are_shown_and_sheets_are_plain(tiny):
    ways = [
        '<img src="attachment:my plot.png" width="300">',
        '![a](attachment:my%20plot.png "A title")',
        "![a](<attachment:my plot.png>)",
        "![a](attachment:my plot.png)",
    ]
    for number, way in enumerate(ways):
        notebook = json.loads(tiny.notebook(text=f"Var(q)<Var(I), as in {way}"))
        [cell] = [cell for cell in notebook["cells"] if cell["id"] == QUESTION]
        cell["attachments"] = {"my plot.png": {"image/png": PNG}}
        cell["source"] = f"{number}: {cell['source']}"
        [code] = [cell for cell in notebook["cells"] if cell["id"] == TASK]
        code["source"] = f"def {TASK}(mu, sigma, rng):\n    return 4"
        submit(tiny.course, f"s{number}", to_bytes(notebook), LAB)
    hand_in(tiny, {})
    for number in range(len(ways)):
        assert "Var(q)&lt;Var(I)" in tiny.page(f"s{number}")
        assert f'src="data:image/png;base64,{PNG}"' in tiny.page(f"s{number}")
    tiny.cli("sheet", LAB, "--output", "sheet.csv")
    texts = [row["Answer"][3:] for row in read_rows(tiny.root / "sheet.csv") if row["Out of"]]
    assert texts == ["Var(q)<Var(I), as in [A picture: see it with `bayeslab mark`.]"] * len(ways)


def test_one_mistake_in_several_tasks_is_one_count_with_names_and_links(tiny):
    hand_in(tiny, {"sample-a": "One", "sample-b": "Two"})
    group = read_class(tiny.course, LAB)
    [task, question] = group.scheme.items
    failed = tiny.lab.tasks[0].checks[0].title
    told = Explanation("mistake", Phrase("The lower tail"), (Phrase("Advice."),), "The lower tail")
    standings = []
    for standing, item in zip(group.standings(), (task, question), strict=True):
        checks = [type("Check", (), {"passed": False, "title": failed})]
        wrong = TaskResult(item.name, item.title, item.cell, 0, 4, checks, explanation=told)
        result = replace(standing.result, tasks=[wrong])
        grading = type(standing.grading)("work", "", "", result)
        standings.append(replace(standing, grading=grading))
    report = class_report(group, standings)
    assert report.count("The lower tail") == 1
    assert '<b class="number">2 ' in report
    links = re.findall(r'href="([^#"]+)">sample-', report)
    assert [(tiny.root / "exports" / unquote(link)).is_file() for link in links] == [True, True]
    assert [f'id="{name}"' in report for name in re.findall('href="#(.*?)"', report)] == [True] * 2


def test_weights_reach_the_handout_and_every_number_adds_up(tiny):
    tiny.settings(f'[labs.{LAB}]\npoints = {{ {TASK} = 10 }}\ndrop = ["{QUESTION}"]')
    tiny.cli("release", LAB)
    handout = read_source(tiny.root / "release" / LAB / f"{LAB}.ipynb")
    text = "\n".join(cell.source for cell in handout.cells)
    assert re.findall(r"(?m)^#.*\((\d+) points\)", text) == ["10", "0"]
    assert "This part does not count" in text
    assert "code counts for 10, and written answers for 0" in handout.cells[1].source
    answers = {TASK: json.loads(tiny.notebook("seeded")), QUESTION: json.loads(tiny.notebook())}
    for cell in handout.cells:
        if theirs := answers.get(grade_id(cell)):
            cell.source = next(one["source"] for one in theirs["cells"] if one["id"] == cell.id)
    submit(tiny.course, "a", handout, LAB)
    assert tiny.grade().results[0].repairs == []
    page = tiny.page("a")
    assert re.findall(r"<b>([\d.]+ / \d+)</b>", page) == ["7.5 / 10", "7.5 / 10"]
    checks = re.findall(r'"number faint">([\d.]+) / ([\d.]+)<', page)
    assert [sum(map(float, column)) for column in zip(*checks, strict=True)] == [7.5, 10]
    assert "7.5 / 10" in tiny.course.export(f"{LAB}-report.html").read_text()
    assert tiny.exported()["a"]["Total"] == "7.5"
