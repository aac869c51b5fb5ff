"""Takes the package's newer labs into a course, keeping the instructor's edits."""
