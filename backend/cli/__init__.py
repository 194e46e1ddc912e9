"""The `retouche` command: one module for each group of sub-commands."""
