"""Between a segment and the model: masking, splitting, the edit stream, and the checks on a repair."""
