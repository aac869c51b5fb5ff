"""The site: one application for `bayeslab mark` and `bayeslab serve`."""
