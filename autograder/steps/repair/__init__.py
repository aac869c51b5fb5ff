"""Repair: read a notebook and line it up with the lab as released."""
