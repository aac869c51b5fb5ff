"""Runs the application on a port."""

import contextlib
import errno
import gc
import ipaddress
import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette

from autograder.base.errors import CourseError
from autograder.base.progress import progress_shown_by
from autograder.course.folder import Course
from autograder.frontends.web.app import application
from autograder.frontends.web.pages import compile_pages

PORTS_TRIED = 50


def listen(host: str, port: int, *, or_next: bool = False, tls: bool = False) -> socket.socket:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError as error:
        raise CourseError(f"--host must be an IP address, such as 0.0.0.0: not {host}") from error
    if not address.is_loopback and not tls:
        raise CourseError(
            f"On {host}, links and marks would cross the network unencrypted. "
            "Give --certificate and --key."
        )
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    for tried in range(port, min(port + (PORTS_TRIED if or_next else 1), 65536)):
        try:
            listener = socket.create_server((str(address), tried), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise CourseError(f"Cannot listen on {host}:{tried}: {error.strerror}") from error
        else:
            # Or a response's body would wait 40 ms for its headers to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise CourseError(f"Port {port} is in use. Choose another with --port.")


def prepare(
    course: Course,
    *,
    local: bool = False,
    certificate: Path | None = None,
    key: Path | None = None,
    url: str = "",
) -> uvicorn.Server:
    config = uvicorn.Config(
        application(course, local=local, tls=certificate is not None, url=url),
        ssl_certfile=certificate,
        ssl_keyfile=key,
        log_level="warning",
        access_log=False,  # it would hold the personal links
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    try:
        config.load()
    except OSError as error:
        raise CourseError(
            f"{certificate} and {key} are no PEM certificate and key: {error}"
        ) from error
    return uvicorn.Server(config)


def warm_up(server: uvicorn.Server) -> list[str]:
    """So that the first visitors wait no longer than others. Gives the labs that take uploads."""
    app = server.config.app
    assert isinstance(app, Starlette)
    labs: list[str] = app.state.site.warm_up()
    compile_pages()
    gc.freeze()  # or each full collection would stop every request, to go through the libraries
    return labs


def run(server: uvicorn.Server, listener: socket.socket) -> None:
    with contextlib.suppress(KeyboardInterrupt), progress_shown_by(None):  # requests have no bars
        server.run([listener])
