"""Measures how often the hidden tests fail right answers and pass wrong ones."""
