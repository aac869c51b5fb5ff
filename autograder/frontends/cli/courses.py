"""Commands that make a course, release its labs and keep them up to date."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.base.progress import tracked
from autograder.frontends.cli.shared import LabNames, current_course, say

app = typer.Typer()
CLASH = "you and the package both changed it; yours stays"


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    labs: LabNames = None,
    no_labs: Annotated[bool, typer.Option("--no-labs", help="Start with none.")] = False,
    like: Annotated[
        Path | None,
        typer.Option("--from", metavar="COURSE", help="Take that course's labs and settings."),
    ] = None,
) -> None:
    """Make a course folder, with its own copy of the labs."""
    from autograder.operations.init import init

    if labs and no_labs:
        raise CourseError("Name some labs or give --no-labs, and not both.")
    init(folder, [] if no_labs else labs or None, like)
    say(f"Made the course in {folder}.")
    say("Hand out one lab at a time, as release/LAB/LAB.ipynb: later labs show earlier answers.")
    say("Set its deadline in course.toml first, and run `bayeslab release LAB` so that it says so.")


@app.command()
def adopt(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path()) -> None:
    """Move an existing nbgrader course over, in place, with its marks."""
    from autograder.course.lab import load_lab
    from autograder.operations.opening import adopt

    course = adopt(folder, lambda news: say(*news.splitlines()))
    for name in course.lab_names():
        try:
            lab = load_lab(course, name)
            counts = f"test cells: {len(lab.test_cells)}; marked by hand: {len(lab.written)}"
            say(f"  {name} (notebooks: {len(lab.notebooks)}; {counts})")
        except CourseError as error:
            say(f"  {name} keeps its marks, but cannot be released or graded: {error}")


@app.command()
def release(
    labs: LabNames = None,
    language: Annotated[
        str | None, typer.Option(metavar="en|zh", help="By default, that of course.toml.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="In place of release/: for a second language."),
    ] = None,
) -> None:
    """Turn source/ into release/, without answers or rubrics."""
    from autograder.course.edition import untranslated_cells
    from autograder.course.lab import load_lab
    from autograder.course.lab_folders import files_in
    from autograder.course.settings import known_language
    from autograder.course.shown_answers import labs_shown_by
    from autograder.operations.release import release, remove_old_releases
    from autograder.operations.soundness import cautions_of, mistakes_to_mend

    course = current_course()
    language = known_language(language or course.settings.language, "--language")
    for folder in remove_old_releases(course, language, output):
        say(f"Removed {folder}, whose lab has left source/")
    problems = []
    for name in tracked(labs or course.lab_names(), "Releasing"):
        try:
            lab = load_lab(course, name)
            say(f"Released {(folder := release(course, lab, language, output))}")
        except CourseError as error:  # one lab does not hold up the others
            problems.append(str(error))
            continue
        if earlier := labs_shown_by(course, lab.name):
            say(f"  It shows answers of {', '.join(earlier)}: hand it out once that work is in.")
        if not lab.is_assignment and (beside := sorted(files_in(folder).keys() - {lab.path.name})):
            say(f"  Too large for the notebook, so hand out beside it: {', '.join(beside)}")
        say(*(f"  {caution}" for caution in cautions_of(course, lab)))
        if not lab.is_assignment and (count := untranslated_cells(lab, language)):
            say(f"  {count} of its text cells have no translation, and stay as written.")
        if stale := mistakes_to_mend(lab):
            say(f"  These known mistakes need mending in {lab.tests_folder}, and are not used:")
            say(*(f"    {problem}" for problem in stale))
    if problems:
        raise CourseError("\n".join(problems))


@app.command()
def upgrade(
    labs: LabNames = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
) -> None:
    """Take the package's newer labs, keeping your edits. Name a lab that you lack to add it."""
    from autograder.operations.upgrade.effects import effects_on_work
    from autograder.operations.upgrade.labs import (
        labs_to_upgrade,
        newer_copy,
        plan_upgrade,
        take_upgrade,
        upgrade_index,
    )

    course, taken, failed = current_course(), [], False
    chosen = labs_to_upgrade(course, labs)
    if not chosen and not course.index.exists():
        say("This course has none of the package's labs, so nothing is newer. Name one to add it.")
        return
    for lab in tracked(chosen, "Upgrading"):
        try:
            plan = plan_upgrade(course, lab)
            say(f"{lab}:" if plan.changes or plan.clashes else f"{lab} is up to date.")
            say(*(f"  {change}" for change in plan.changes))
            say(*(f"  {part}: your edit stays" for part in plan.kept if plan.changes))
            say(*(f"  {part}: {CLASH}" for part in plan.clashes))
            say(*(f"  {note}" for note in effects_on_work(course, plan)))
            if not dry_run and (backup := take_upgrade(course, plan)):
                say(f"  The lab as it was: {backup}")
            if plan.clashes and not dry_run:
                say(f"  The package's version, to compare: {newer_copy(course)}")
            taken += [lab] if plan.changes else []
        except CourseError as error:
            typer.echo(f"Error: {error}", err=True)
            failed = True
    index = upgrade_index(course, dry_run)
    say(*index.changes, *(f"{part}: {CLASH}" for part in index.clashes))
    if dry_run:
        say("Nothing was changed. Without --dry-run, these changes are made.")
    elif taken:
        say(f"No mark has moved. To hand out the new versions: bayeslab release {' '.join(taken)}")
        say("Marks follow them once you run `bayeslab grade LAB`.")
    if failed:
        raise typer.Exit(1)
