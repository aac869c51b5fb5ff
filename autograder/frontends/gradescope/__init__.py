"""An autograder for Gradescope, on the same engine."""
