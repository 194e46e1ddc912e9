"""The tables of glossaries and their terms."""
