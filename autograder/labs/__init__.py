"""Hidden tests, one package per lab."""
