"""Quality checks on translated rows. Each is lenient, since nobody reads a report full of false alarms."""

from backend.batch.quality.checker import Check, Checker, Finding

__all__ = ["Check", "Checker", "Finding"]
