"""Step 1: find each student's notebook."""
