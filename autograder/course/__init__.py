"""The course folder: its settings, its labs and its store."""
