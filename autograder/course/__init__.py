"""The course folder and the operations on it."""
