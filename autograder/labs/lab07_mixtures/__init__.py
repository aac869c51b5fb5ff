"""Lab 7: mixtures of forecasts, and three ways to weight them."""
