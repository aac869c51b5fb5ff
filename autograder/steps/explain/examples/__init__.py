"""Finds a small input that shows a failure, and writes it as code to paste."""
