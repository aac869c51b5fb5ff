"""All of the grader that the student's process holds. No test, answer or secret belongs here."""
