"""Lab 0: from a prior to a prediction, and from a prediction to a decision."""
