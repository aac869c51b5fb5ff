"""The packages that the project installs. Student code may read none of them."""

OWN_PACKAGES = ("autograder", "labkit", "reference")
