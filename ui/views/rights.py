"""Which controls the signed-in key can use."""

from ui.views.identity import identity


def writable_names(holding: str) -> set[str]:
    """The memories or glossaries that the key has been granted to write to, and so also to create."""
    return {one.name for one in identity().grants if (one.holding, one.right) == (holding, "write")}
