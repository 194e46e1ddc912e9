"""Documents: the files that are translated, and the work done on them."""
