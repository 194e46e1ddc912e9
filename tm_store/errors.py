"""What the store raises when a request or a file cannot be served."""


class StoreError(Exception):
    """A fault that the user can act on. `code` is stable for programs; the message is for people."""

    code: str = "store_error"


class UnknownMemoryError(StoreError):
    """`brief` is the message without its `hint`, which names the other memories."""

    code = "unknown_memory"

    def __init__(self, brief: str, hint: str = "") -> None:
        super().__init__(f"{brief} {hint}".strip())
        self.brief = brief


class UnknownPairError(StoreError):
    code = "unknown_pair"


class UnknownMatchError(StoreError):
    code = "unknown_match"


class BadMemoryNameError(StoreError):
    code = "bad_memory_name"


class BadAuthorError(StoreError):
    code = "bad_author"


class BadSegmentError(StoreError):
    code = "bad_segment"


class SegmentTooLongError(BadSegmentError):
    code = "segment_too_long"


class BadLanguageError(StoreError):
    code = "bad_language"


class BadFileError(StoreError):
    code = "bad_file"


class NoUnitsError(BadFileError):
    """The file is sound, but has nothing for the pair."""


class UnknownGlossaryError(StoreError):
    code = "unknown_glossary"


class UnknownDocumentError(StoreError):
    code = "unknown_document"


class UnknownImportError(StoreError):
    code = "unknown_import"


class ConflictError(StoreError):
    """Someone else changed the thing since the caller read it."""

    code = "conflict"


class DatabaseError(StoreError):
    """The database cannot be opened, is locked by a long write, or has run out of space."""

    code = "database_error"
