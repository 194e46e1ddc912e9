"""The quality checks of a target. Each is lenient, since nobody reads a report full of false alarms."""
