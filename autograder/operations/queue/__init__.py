"""Grades what is handed in on the site. Stored uploads without a result are the queue."""
