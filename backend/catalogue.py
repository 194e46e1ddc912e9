"""Which model serves which language pair. Nothing here loads one, or imports torch."""

import json
import os
import shutil
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from backend.errors import UserError
from backend.settings import Settings
from nat_core.folder import CONFIG, SHIPPED, ModelConfig, read_config
from tm_store.errors import BadLanguageError
from tm_store.languages import Pair

SHIPPED_GATE = SHIPPED / "gate"
T5_SMALL = "google-t5/t5-small"
T5_TASKS = {
    Pair("en", code): f"translate English to {name}:"
    for code, name in (("fr", "French"), ("de", "German"), ("ro", "Romanian"))
}


@dataclass(frozen=True)
class Listing:
    config: ModelConfig
    folder: Path
    own: bool  # the user's, not shipped

    @property
    def method(self) -> str:
        return "adapter" if self.config.rank else "gate"

    @property
    def name(self) -> str:
        config = self.config
        method = "own-adapter" if self.own and config.rank else self.method
        return f"{config.source}-{config.target}/{Path(config.backbone).name}+{method}"


class Catalogue:
    """The user's own model for a pair comes first, then a shipped adapter, then T5 with the copy gate."""

    def __init__(self, settings: Settings) -> None:
        self._own = settings.home / "models"
        self._t5 = os.environ.get("RETOUCHE_BACKBONE") or T5_SMALL

    def pairs(self) -> list[Pair]:
        return [*dict.fromkeys([*T5_TASKS, *sorted(self._own_folders())])]

    def find(self, pair: Pair) -> Listing | None:
        pair = pair.base
        for folder, own in ((self.own_folder(pair), True), (SHIPPED / str(pair), False)):
            if (folder / CONFIG).is_file():
                config = _config(folder)
                if config.backbone == T5_SMALL and _is_t5_small(self._t5):
                    return Listing(replace(config, backbone=self._t5), folder, own)
                if own:
                    return Listing(config, folder, own)
        if pair not in T5_TASKS:
            return None
        if _is_marian(self._t5):
            raise UserError(
                "bad_backbone",
                "RETOUCHE_BACKBONE must name a T5 model. For Marian, run `retouche models use`.",
            )
        return Listing(gate_config(pair, self._t5), SHIPPED_GATE, own=False)

    def at(self, folder: Path) -> Listing:
        """Any model folder, installed or not."""
        config = read_config(folder)
        if config.backbone == T5_SMALL and _is_t5_small(self._t5):
            config = replace(config, backbone=self._t5)
        return Listing(config, folder, own=True)

    def own_folder(self, pair: Pair) -> Path:
        usual = self._own / f"{pair.base.source}_{pair.base.target}"
        # A model may have been installed under a withdrawn code, such as `en_iw` for `en_he`.
        return usual if usual.is_dir() else self._own_folders().get(pair.base, usual)

    def _own_folders(self) -> dict[Pair, Path]:
        folders = (path.parent for path in sorted(self._own.glob(f"*_*/{CONFIG}")))
        return {pair: folder for folder in folders if (pair := _pair_of(folder))}

    def install(self, pair: Pair, folder: Path) -> None:
        """Makes a copy of `folder` the pair's model. The one that it replaces is kept beside it."""
        current = self.own_folder(pair)
        fresh = current.with_suffix(".new")
        try:
            shutil.rmtree(fresh, ignore_errors=True)
            shutil.copytree(folder, fresh)
            self.remove(pair)
            fresh.rename(current)
        except OSError as error:
            raise UserError("cannot_write", f"Cannot install the model in {current}: {error}.") from error

    def remove(self, pair: Pair) -> Path | None:
        """Sets the user's model for the pair aside, and returns where. Hours of training may be in it."""
        current = self.own_folder(pair)
        if not current.is_dir():
            return None
        number = 1
        while (aside := current.with_suffix(f".old{number}")).exists():
            number += 1
        return current.rename(aside)


def gate_config(pair: Pair, backbone: str) -> ModelConfig:
    pair, gate = pair.base, _config(SHIPPED_GATE)
    return replace(gate, source=pair.source, target=pair.target, backbone=backbone, task=task(pair, backbone))


def task(pair: Pair, backbone: str) -> str:
    """T5 is told which way to translate. A Marian model knows only one."""
    if _is_marian(backbone):
        return ""
    if pair.base not in T5_TASKS:
        raise UserError(
            "no_model",
            f"T5 translates only English to French, German and Romanian. For {pair}, name a Marian model "
            f"such as {marian_name(pair)}.",
        )
    return T5_TASKS[pair.base]


def marian_name(pair: Pair) -> str:
    source, target = (language.split("-")[0] for language in (pair.source, pair.target))
    return f"Helsinki-NLP/opus-mt-{source}-{target}"


def portable(backbone: str) -> str:
    """How a model folder names its backbone, so that it opens from any working directory."""
    folder = Path(backbone).expanduser()
    return str(folder.resolve()) if folder.is_dir() else backbone


def _config(folder: Path) -> ModelConfig:
    """Every request asks for it, so it is read again only when the file has changed."""
    try:
        status = (folder / CONFIG).stat()
    except OSError:
        return read_config(folder)  # It names the cause.
    return _config_as_of(folder, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=64)
def _config_as_of(folder: Path, _version: tuple[int, ...]) -> ModelConfig:
    return read_config(folder)


def _pair_of(folder: Path) -> Pair | None:
    source, _, target = folder.name.partition("_")
    try:
        return None if "_" in target else Pair(source, target).base
    except BadLanguageError:  # Such as `en_fr.old1`.
        return None


def _is_marian(backbone: str) -> bool:
    if described := _described(backbone):
        return described.get("model_type") == "marian"
    return "opus-mt" in backbone.lower() or "marian" in backbone.lower()


def _is_t5_small(backbone: str) -> bool:
    if described := _described(backbone):
        return [described.get(key) for key in ("model_type", "d_model", "num_layers")] == ["t5", 512, 6]
    return backbone in (T5_SMALL, "t5-small")


def _described(backbone: str) -> dict[str, object]:
    """A backbone folder's own config. Loading it reports what is wrong with one that cannot be read."""
    try:
        return dict(json.loads((Path(backbone).expanduser() / "config.json").read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return {}
