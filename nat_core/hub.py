"""Files of models on the Hugging Face hub, from its cache on this computer if they are there."""

import errno
import re
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import huggingface_hub  # Its names load when they are used, and a cached model needs none of its HTTP client.
from huggingface_hub import constants

from nat_core.errors import ModelError

CONFIG = "config.json"
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)


def is_name(name: str) -> bool:
    """Whether a model on the hub could have this name."""
    return bool(re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name))


def snapshots(name: str) -> list[Path]:
    """The folders of a model's cached commits: the current one, then the others from the newest.

    The cache is shared, and another program may have fetched only part of a commit. So take the first
    folder that has all the files that you need.
    """
    model = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    current = [ref.read_text("ascii").strip() for ref in model.glob("refs/main")]
    return sorted(
        model.glob("snapshots/*"), key=lambda path: (path.name not in current, -path.stat().st_mtime)
    )


def download(name: str, alternatives: Sequence[str]) -> Path:
    """The first of these files that is in the cache, or else the first that the hub has."""
    for file in alternatives:
        if isinstance(cached := huggingface_hub.try_to_load_from_cache(name, file), str):
            return Path(cached)
    for file in alternatives:
        try:
            return Path(huggingface_hub.hf_hub_download(name, file))
        except Exception as error:  # The hub client lets through whatever its HTTP library raises.
            failure = error
            if _status(error) not in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN):
                break
    raise _explained(name, alternatives, failure) from failure


def _status(error: BaseException) -> int | None:
    """The hub's answer. Its client reports some answers as a missing connection, with the answer as cause."""
    from huggingface_hub.errors import HfHubHTTPError

    answer = error if isinstance(error, HfHubHTTPError) else error.__cause__
    return answer.response.status_code if isinstance(answer, HfHubHTTPError) else None


def _explained(name: str, files: Sequence[str], error: Exception) -> ModelError:
    from huggingface_hub.errors import GatedRepoError

    status, hub = _status(error), urlsplit(constants.ENDPOINT).hostname
    # The hub answers for a missing model as for a private one, with 401. So it does for a bad token.
    is_locked = isinstance(error, GatedRepoError) or "Invalid credentials" in str(error)
    missing = status == HTTPStatus.UNAUTHORIZED and not is_locked
    if missing or (status == HTTPStatus.NOT_FOUND and CONFIG in files):
        return ModelError("unknown_model", f"There is no such model as {name} on {hub}.")
    if status == HTTPStatus.NOT_FOUND:
        return ModelError("bad_backbone", f"{name} on {hub} has no {' or '.join(files)}.")
    if status:
        cause, advice = f"{hub} refused it, with status {status}", "Try again later"
    elif isinstance(error, OSError) and error.errno in _DISK_FAULTS:
        cause, advice = f"{constants.HF_HUB_CACHE} cannot take it ({error.strerror})", "Mend that"
    else:
        cause, advice = f"this computer is offline, or cannot reach {hub}", "Connect once"
    return ModelError(
        "model_unavailable",
        f"{name} could not be downloaded: {cause}. {advice}, or name a folder that holds it.",
    )
