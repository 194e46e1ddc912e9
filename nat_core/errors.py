"""Errors that a user can act on. This module imports no torch, so any command can catch them."""


class ModelError(Exception):
    """A model cannot be loaded, trained or asked for something; the message names the cause."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
