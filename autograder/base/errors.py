"""Errors whose message is written for the person at the keyboard."""


class CourseError(Exception):
    """A command cannot go on. The message names the cause and the way forward."""


class SubmissionError(Exception):
    """One submission cannot be graded. It is listed with this cause and the class goes on."""
