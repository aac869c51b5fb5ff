"""Serves nbgrader's formgrader to this computer alone, with each rubric beside its answer."""

import os
import secrets
from typing import Any

from jupyter_server.serverapp import ServerApp
from nbconvert.preprocessors import Preprocessor
from traitlets.config import Config

from autograder.base.notebooks import Notebook, grade_id, new_cell
from autograder.course.edition import edition
from autograder.course.folder import Course
from autograder.frontends.nbgrader_hooks import current_course, current_lab

BOX = '<div class="alert alert-info rubric">\n\n**Model answer, for markers only**\n\n{}\n\n</div>'


class ShowRubrics(Preprocessor):
    """Adds rubrics as the page is served, so that no stored notebook holds one."""

    def preprocess(self, nb: Notebook, resources: Any) -> tuple[Notebook, Any]:
        if "submission_id" not in resources:  # only the formgrader's page has one
            return nb, resources
        course = current_course()
        lab = current_lab(course, resources["assignment_id"])
        for position, cell in reversed(list(enumerate(nb.cells))):
            if (name := grade_id(cell)) in lab.written:
                text = edition(lab, course.settings.language).rubric(name)
                text = f"```python\n{text}\n```" if cell.cell_type == "code" else text
                nb.cells.insert(
                    position + 1, new_cell("markdown", BOX.format(text), f"r{position}")
                )
        return nb, resources


class MarkingServer(ServerApp):
    """Without Jupyter's editors, in which a click would run a student's code unconfined."""

    def find_server_extensions(self) -> None:
        self.jpserver_extensions = {"nbgrader.server_extensions.formgrader": True}

    def load_config_file(self, *arguments: Any, **options: Any) -> None:
        """A personal Jupyter set-up may have no token, or listen to the network."""


def serve(course: Course, lab: str, port: int, browser: bool) -> None:
    os.chdir(course.root)
    token, page = secrets.token_hex(24), f"/formgrader/gradebook/{lab}/{lab}"
    settings = {
        "ip": "127.0.0.1",
        "port": port,
        "root_dir": str(course.root),
        "default_url": page,
        "open_browser": browser,
        "allow_root": True,
        "answer_yes": True,
        "log_level": "ERROR",
    }
    # The formgrader's pages would tie the sign-in cookie to their own path.
    identity = {"token": token, "cookie_options": {"path": "/", "samesite": "Lax"}}
    config = Config({"ServerApp": settings, "IdentityProvider": identity})
    server = MarkingServer.instance(config=config)
    # Each page complains of a missing exchange, which a course on a platform has no use for.
    server.log.addFilter(lambda record: "Unwritable directory" not in record.getMessage())
    server.initialize([])
    print(f"Mark at http://127.0.0.1:{server.port}{page}?token={token}", flush=True)
    print("A mark is saved when you leave its box. Press Ctrl-C to stop.", flush=True)
    server.start()
