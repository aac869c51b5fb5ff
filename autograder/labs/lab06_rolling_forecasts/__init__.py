"""Lab 6: rolling-origin forecasts, and the stability of a ranking."""
