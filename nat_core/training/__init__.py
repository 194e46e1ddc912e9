"""Fitting the adapter, the copy gate and the confidence."""
