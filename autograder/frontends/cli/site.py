"""Commands that serve the site, and let people into it."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.frontends.cli.shared import (
    Jobs,
    LabName,
    Unconfined,
    course_and_lab,
    current_course,
    say,
)

app = typer.Typer()


@app.command()
def mark(
    lab: LabName,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Or the next free one.")] = 8888,
    browser: Annotated[bool, typer.Option(help="Open it in the default browser.")] = True,
) -> None:
    """Open the marking desk, on this computer only."""
    import threading
    import webbrowser
    from urllib.parse import quote

    from autograder.frontends.web.server import listen, prepare, run
    from autograder.operations.access import SIGN_IN, local_token
    from autograder.operations.marking import catch_up

    course, lab = course_and_lab(lab)
    if lab not in course.store.labs():
        raise CourseError(f"Nothing of {lab} is graded yet. Start with `bayeslab grade {lab}`.")
    server, listener = prepare(course, local=True), listen("127.0.0.1", port, or_next=True)
    site = f"http://127.0.0.1:{listener.getsockname()[1]}"
    link = f"{site}{SIGN_IN}{local_token(course)}?lab={quote(lab)}"
    say(f"Mark at {link}", "Each mark is stored as you give it. Press Ctrl-C to stop.")
    if browser:  # some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    run(server, listener)
    catch_up(course, lab)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="Any other address needs TLS.")] = "127.0.0.1",
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For TLS: the chain, in PEM.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    url: Annotated[
        str | None, typer.Option(help="Behind a proxy: the site, as people will reach it.")
    ] = None,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Serve the students' pages and the marking desk, and grade what is handed in."""
    from autograder.base.workers import available_cores
    from autograder.frontends.web.server import listen, prepare, run, warm_up
    from autograder.frontends.worker import grading
    from autograder.operations.access import site_address

    if (certificate is None) != (key is None):
        raise CourseError("Give both --certificate and --key, or neither.")
    course, url = current_course(), site_address(url) if url else ""
    server = prepare(course, certificate=certificate, key=key, url=url)
    listener = listen(host, port, tls=certificate is not None)
    own = f"{'https' if certificate else 'http'}://{host}:{listener.getsockname()[1]}"
    with grading(course, jobs or available_cores(), confined=not unconfined):
        opened = warm_up(server)
        say(f"Serving at {own}" + (f", for {url}" if url else ""))
        say(f"Open to students: {', '.join(opened) or 'no lab'}. `opens` in course.toml sets that.")
        say("`bayeslab invite` makes the links that sign in. Ctrl-C stops.")
        run(server, listener)


@app.command()
def invite(
    url: Annotated[str | None, typer.Option(help="The site, as people will reach it.")] = None,
    marker: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeat it for each marker.")
    ] = None,
    instructor: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A marker who may change rubrics.")
    ] = None,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this one of the roster.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the links as a CSV.")
    ] = None,
    revoke: Annotated[
        str | None,
        typer.Option(metavar="NAME|ID|EMAIL", help="End this person's links and sessions."),
    ] = None,
) -> None:
    """Make personal links to the site: for the staff whom you name, or else for the roster."""
    from autograder.operations import access

    course, staff = current_course(), bool(marker or instructor)
    if revoke is not None:
        if staff or student or output:
            raise CourseError("Give --revoke by itself.")
        say(f"Links revoked: {access.revoke(course, revoke)}. Marks already given stay.")
        return
    if url is None:
        raise CourseError("Give --url, such as http://127.0.0.1:8000 for `bayeslab serve`.")
    path = output or (None if staff or student else course.export("links.csv"))
    if path:
        access.require_new_file(path)
    rows = access.invite_students(course, url, student or []) if student or not staff else []
    rows += access.invite_staff(course, url, marker or [], instructor or [])
    if path:
        access.write_links(path, rows)
        say(f"Wrote {path}. Links: {len(rows)}.")
    else:
        say(*(f"{name or id_}: {link}" for id_, name, _, link in rows))
    say("Send each person only their own. Whoever has a link can sign in with it.")


@app.command()
def extend(
    lab: LabName,
    student: Annotated[str, typer.Argument(help="An id, email address or full name.")],
    until: Annotated[
        str, typer.Argument(metavar="DAYS|TIME|none", help='Such as 2, or "2030-02-04 12:00".')
    ],
) -> None:
    """Give one student longer for a lab. It replaces their earlier extension."""
    from autograder.operations.site.teaching import already_over, extend

    course, lab = course_and_lab(lab)
    granted = extend(course, lab, student, until)
    if granted.deadline:
        say(f"{granted.person} has until {granted.deadline:%Y-%m-%d %H:%M %Z} for {lab}.")
    elif granted.days is not None:
        say(f"{granted.person}, extra days for {lab}: {granted.days:g}.")
    else:
        say(f"{granted.person} has only what course.toml gives for {lab}.")
    if over := already_over(course, lab, granted):
        say(str(over))


@app.command()
def publish(
    lab: LabName,
    early: Annotated[bool, typer.Option("--early", help="Even before the deadline.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Hide the marks again.")] = False,
) -> None:
    """Show students their marks and comments on the site. It ends handing in."""
    from autograder.operations.site.teaching import is_early, publish
    from autograder.steps.marking.lab_class import read_class
    from autograder.steps.report.status import cautions, note_lines, summary

    course, lab = course_and_lab(lab)
    if not undo and not early and is_early(course, lab):
        raise CourseError(f"{lab} is not due yet, and publishing ends handing in. Give --early.")
    group = read_class(course, lab)
    publish(course, lab, not undo, early)
    if undo:
        say(f"The marks of {lab} are hidden, and the site takes uploads again.")
        return
    say(summary(group), *note_lines(cautions(group, group.standings())))
    say("Published. A student with an extension sees their marks once it has run out.")
