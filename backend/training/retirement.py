"""Deletes a memory together with all that has learnt from it, since a model can repeat its wording."""

import shutil
from contextlib import suppress

from backend.errors import REFUSALS
from backend.models.catalogue import Catalogue
from backend.models.installed import model_folders
from backend.models.scopes import existing_memories, read_scope
from backend.settings import Settings
from backend.training.jobs import Jobs
from nat_core.model.config import CONFIG
from tm_store.memory import editing
from tm_store.memory.store import Store


def delete_memory(settings: Settings, store: Store, name: str) -> int:
    """Returns how many units it had. What cannot be deleted from here, such as a copy, serves nobody."""
    installed = Catalogue(settings, store).installed
    memory = existing_memories(store).get(name)
    units = editing.delete_memory(store, name)
    if memory:
        with suppress(*REFUSALS):
            Jobs(settings, store).discard_all_of(memory)
        for folder in (*model_folders(settings.home), *settings.home.glob("training/*")):
            with suppress(OSError, *REFUSALS), installed.changing():
                if memory in read_scope(folder).memories:
                    (folder / CONFIG).unlink(missing_ok=True)  # First, or it could serve without its scope.
                    shutil.rmtree(folder)
    return units
