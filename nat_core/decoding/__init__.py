"""The edit loop and its two ways to fill."""
