"""The store: all that a course knows of its class, in gradebook.db beside nbgrader's tables.

Facts are added and never changed. Who is who, which upload counts and every total are worked out
from them. Only this package opens the file.
"""
