"""A name in the nbgrader_config.py of courses from 0.1, which stock nbgrader imports."""

from typing import Any

from nbconvert.preprocessors import Preprocessor


class ShowRubrics(Preprocessor):
    """Changes nothing: rubrics are shown at the desk."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        return nb, resources
