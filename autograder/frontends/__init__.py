"""Ways in: each parses a request, calls an operation and shows the outcome."""
