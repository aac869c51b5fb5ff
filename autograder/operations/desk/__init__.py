"""The marking desk: what it hands out, stores and sums up, for any front end."""
