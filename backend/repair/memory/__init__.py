"""Repair from the memory itself: fragments of its units, chosen by a small ranker."""
