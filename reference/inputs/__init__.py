"""What samplers return, read by dimension name, and the record of what a result scored."""
