"""Word alignment of a memory, and the fragments that it yields."""
