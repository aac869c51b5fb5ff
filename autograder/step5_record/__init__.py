"""Step 5: store marks in nbgrader's gradebook and the notebook for the marker."""
