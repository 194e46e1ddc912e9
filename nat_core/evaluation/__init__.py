"""Scores of translations and of the edits that made them."""
