"""Quality checks on translated rows. Each is lenient, since nobody reads a report full of false alarms."""
