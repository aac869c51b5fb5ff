"""Step 4: run the hidden tests against the student's functions and diagnose misses."""
