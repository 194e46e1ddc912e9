"""Readers and writers of memory files, one module a format."""
