"""The check that an answer behaves as the model answer: exactly, or in distribution."""
