"""Aligning a document with its old translation, sentence by sentence."""
