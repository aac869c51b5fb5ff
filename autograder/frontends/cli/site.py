"""Commands that serve the site, and let people into it."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.frontends.cli.shared import LabName, course_and_lab, current_course, say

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
) -> None:
    """Serve the marking desk to those whom you have invited."""
    from autograder.frontends.web.server import listen, prepare, run

    if (certificate is None) != (key is None):
        raise CourseError("Give both --certificate and --key, or neither.")
    server = prepare(current_course(), certificate=certificate, key=key)
    listener = listen(host, port, tls=certificate is not None)
    site = f"{'https' if certificate else 'http'}://{host}:{listener.getsockname()[1]}"
    say(f"Serving at {site}", "`bayeslab invite` makes the links that sign in. Ctrl-C stops.")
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
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the links as a CSV.")
    ] = None,
    revoke: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="End this person's links and sessions.")
    ] = None,
) -> None:
    """Make personal links to the site: for the staff whom you name, or else for the roster."""
    from autograder.operations import access

    course, staff = current_course(), bool(marker or instructor)
    if revoke is not None:
        if staff or output:
            raise CourseError("Give --revoke by itself.")
        say(f"Links revoked: {access.revoke(course, revoke)}. Marks already given stay.")
        return
    if url is None:
        raise CourseError("Give --url, such as http://127.0.0.1:8000 for `bayeslab serve`.")
    path = output or (None if staff else course.export("links.csv"))
    if path:
        access.require_new_file(path)
    if staff:
        rows = access.invite_staff(course, url, marker or [], instructor or [])
    else:
        rows = access.invite_students(course, url)
    if path:
        access.write_links(path, rows)
        say(f"Wrote {path}. Links: {len(rows)}.")
    else:
        say(*(f"{name}: {link}" for _, name, _, link in rows))
    say("Send each person only their own. Whoever has a link can sign in with it.")
