"""Makes `nbgrader autograde` and the formgrader use bayeslab's engine. Keep it in the course."""

from pathlib import Path

c = get_config()  # noqa: F821

c.CourseDirectory.root = str(Path(__file__).parent)
c.Autograde.pre_convert_hook = "autograder.nbgrader_plugin.sync_gradebook"
c.Autograde.sanitize_preprocessors = ["autograder.nbgrader_plugin.GradeWithEngine"]
c.Autograde.autograde_preprocessors = ["nbgrader.preprocessors.AssignLatePenalties"]
c.GenerateAssignment.post_convert_hook = "autograder.nbgrader_plugin.complete_release"
c.GenerateFeedback.exporter_class = "autograder.nbgrader_plugin.FeedbackExporter"
c.GenerateFeedback.preprocessors = []
c.GenerateFeedback.force = True  # grading has written a page already, without the written marks
c.ExchangeFactory.release_feedback = "autograder.nbgrader_plugin.ReleaseCurrentFeedback"
