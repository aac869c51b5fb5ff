"""Explain: say why a mark was lost. Nothing here affects a mark."""
