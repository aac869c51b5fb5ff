"""The course in other languages, from gettext catalogues."""
