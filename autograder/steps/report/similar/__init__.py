"""Finds work that is alike, for staff to read. It changes no mark."""
