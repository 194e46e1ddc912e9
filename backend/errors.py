"""Errors that the user can mend, as opposed to faults in Retouche."""

from nat_core.errors import ModelError
from tm_store.errors import StoreError


class UserError(Exception):
    """A request that cannot be served. `code` is stable, for programs; the message is for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


#: Each of these has a `code` and a message fit to show, so none is reported with a traceback.
REFUSALS = (UserError, StoreError, ModelError)
