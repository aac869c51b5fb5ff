"""The names in every course's nbgrader_config.py. They stay here wherever their code moves."""

from autograder.frontends.nbgrader_hooks import (
    FeedbackExporter,
    GradeWithEngine,
    ReleaseCurrentFeedback,
    complete_release,
    sync_gradebook,
)

__all__ = [
    "FeedbackExporter",
    "GradeWithEngine",
    "ReleaseCurrentFeedback",
    "complete_release",
    "sync_gradebook",
]
