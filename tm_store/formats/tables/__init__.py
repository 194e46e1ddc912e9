"""Memories and glossaries as rows and columns."""
