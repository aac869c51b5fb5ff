"""Run: execute a notebook in a confined process."""
