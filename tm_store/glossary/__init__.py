"""Glossaries: their terms, and the files that they come in."""
