"""Which model serves a request, where it is kept, and loading it."""
