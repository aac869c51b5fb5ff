"""Commands for an instructor's own labs and tests."""

from typing import Annotated, Literal

import typer

from autograder.base.progress import tracked
from autograder.frontends.cli.shared import (
    LabName,
    LabNames,
    Output,
    chosen_labs,
    current_course,
    say,
)

app = typer.Typer()


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="LAB", help="Its name.")]) -> None:
    """Start a lab of your own: a working notebook and its hidden tests."""
    from autograder.operations.own_labs import new_lab

    say(*(f"Wrote {path}" for path in new_lab(current_course(), name)))
    say(f"Edit them, then: bayeslab release {name} && bayeslab calibrate {name}")


@app.command()
def edit(lab: LabName) -> None:
    """Say where a lab's notebook and hidden tests are, for you to change."""
    from autograder.operations.own_labs import editable_tests

    course = current_course()
    name = course.find_lab(lab)
    say(*(f"The notebook: {path}" for path in course.folders(name).notebooks))
    if course.folders(name).is_assignment:
        say(
            f"Its test cells are in there. Tasks that take them over go in {course.own_tests(name)}"
        )
        return
    say(f"Its hidden tests: {editable_tests(course, name)}")


@app.command()
def bank(lab: LabName) -> None:
    """Write the data sets from which a lab's open case is dealt. Students' cases all change."""
    from autograder.course.lab import load_lab
    from autograder.operations.bank import write_bank

    path, entries, tried = write_bank(load_lab(current_course(), lab))
    say(f"Wrote {path}: {entries} entries of {tried} tried, {path.stat().st_size / 1000:.0f} KB.")


@app.command()
def gradescope(
    lab: LabName,
    visibility: Annotated[
        Literal["after_published", "after_due_date", "visible", "hidden"],
        typer.Option(help="When students see their marks and feedback."),
    ] = "after_published",
    output: Output = None,
) -> None:
    """Make an autograder zip for Gradescope."""
    from autograder.base.files import write_whole
    from autograder.course.lab import load_lab
    from autograder.frontends.gradescope.bundle import bundle
    from autograder.operations.soundness import require_sound

    course = current_course()
    chosen = load_lab(course, lab)
    require_sound(course, chosen)
    path = output or course.root / "exports" / f"{chosen.name}-gradescope.zip"
    write_whole(path, bundle(course, chosen, visibility))
    say(f"Wrote {path}. It holds the answers and the course's secret: give it only to Gradescope.")


@app.command()
def blind(
    labs: LabNames = None,
    task: Annotated[str | None, typer.Option(metavar="FUNCTION", help="Only this task.")] = None,
    secrets: Annotated[int, typer.Option(min=1, help="How many course secrets to try.")] = 3,
    seed: Annotated[int, typer.Option(help="Chooses the secrets that are tried.")] = 0,
) -> None:
    """Run the answers in a lab's blind_answers.json, and list those that are marked wrongly."""
    from autograder.operations.calibration.run import blind_only, chosen_tasks

    rates = []
    for lab, chosen in tracked(chosen_tasks(chosen_labs(current_course(), labs), task), "Trying"):
        rates += (found := blind_only(lab, chosen, secrets, seed))
        say(*(f"{lab.name}: {rate}" for rate in found if not rate.ok))
    for right, wording in ((True, "right answers lost marks"), (False, "wrong answers kept them")):
        group = [rate for rate in rates if rate.right == right]
        say(f"{sum(not rate.ok for rate in group)} of {len(group)} {wording}.")
    if not all(rate.ok for rate in rates):
        raise typer.Exit(1)


@app.command()
def mutants(
    labs: LabNames = None,
    task: Annotated[str | None, typer.Option(metavar="FUNCTION", help="Only this task.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the secret that is tried.")] = 0,
) -> None:
    """Change the model answers mechanically, and list the changes that keep full marks."""
    from autograder.operations.calibration.run import chosen_tasks, mutants_only

    results = []
    for lab, chosen in tracked(chosen_tasks(chosen_labs(current_course(), labs), task), "Trying"):
        results.append(found := mutants_only(lab, chosen, seed))
        say(*(f"{lab.name}: {problem}" for problem in found.problems))
    if unsigned := [
        f"{m.function}: {', '.join(m.never_negative)}" for m in results if m.never_negative
    ]:
        say("No check makes these negative. Give an input to any that can be:")
        say(*(f"  {line}" for line in unsigned))
    caught, survived = sum(m.caught for m in results), sum(len(m.survivors) for m in results)
    say(f"{caught} of {caught + survived} mutants lost marks.")
    if any(found.problems for found in results):
        raise typer.Exit(1)
