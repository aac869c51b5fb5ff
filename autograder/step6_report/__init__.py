"""Step 6: tell the student and the instructor."""
