"""Learning platforms, one module each."""
