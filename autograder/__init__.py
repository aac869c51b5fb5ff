"""The grader. Import nothing here: the student's process loads this file too."""
