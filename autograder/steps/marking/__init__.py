"""Marking: people's marks, and where each student stands."""
