"""Check: run the hidden tests against the student's functions."""
