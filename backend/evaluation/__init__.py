"""Test sets, the systems that translate them, their scores, and reports."""
