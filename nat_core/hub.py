"""Files of models on the Hugging Face hub, from its cache on this computer if they are there."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from nat_core.errors import ModelError


def snapshots(name: str) -> list[Path]:
    """The folders of a model's cached commits: the current one, then the others from the newest.

    The cache is shared, and another program may have fetched only part of a commit. So take the first
    folder that has all the files that you need.
    """
    folders = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots").glob("*")
    current = try_to_load_from_cache(name, "config.json")
    first = [Path(current).parent] if isinstance(current, str) else []
    return [*first, *sorted(folders, key=lambda path: -path.stat().st_mtime)]


def download(name: str, alternatives: Sequence[str]) -> Path:
    """The first of these files that is in the cache, or else the first that the hub has."""
    for file in alternatives:
        if isinstance(cached := try_to_load_from_cache(name, file), str):
            return Path(cached)
    failure: Exception | None = None
    for file in alternatives:
        try:
            return Path(hf_hub_download(name, file))
        except Exception as error:  # The hub client lets through whatever its HTTP library raises.
            failure = error
    raise ModelError(
        "model_unavailable",
        f"The backbone {name} is not on this computer and could not be downloaded from huggingface.co "
        "(offline, or no such model). Connect once, or name a folder that holds it.",
    ) from failure
