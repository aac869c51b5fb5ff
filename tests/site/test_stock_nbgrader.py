"""The formgrader's exporter, under the line that courses from 0.1 have in nbgrader_config.py."""

import nbformat
from nbconvert import HTMLExporter
from traitlets.config import Config


def test_an_old_configuration_still_shows_a_notebook():
    config = Config({"HTMLExporter": {"preprocessors": ["autograder.formgrader.ShowRubrics"]}})
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("An answer")])
    exporter = HTMLExporter(config=config, template_name="basic")
    assert "An answer" in exporter.from_notebook_node(notebook, {"submission_id": "1"})[0]
