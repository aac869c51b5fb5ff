"""The steps of a submission's path. Import nothing here: students' processes load it."""
