"""The tables of documents and the work done on them."""
