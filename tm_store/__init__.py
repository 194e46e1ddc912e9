"""Translation memories: segments, SQL storage, fuzzy look-up and file formats."""
