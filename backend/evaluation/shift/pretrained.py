"""A Hugging Face translation model: where it is, how it is told the pair, and its int8 conversion."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock

from backend.errors import REFUSALS, UserError
from backend.evaluation.cache import digest, stamp
from nat_core import hub
from nat_core.errors import ModelError
from tm_store.text.languages import Pair

Translate = Callable[[Sequence[str]], list[str]]

_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_INSTALL = 'In the clone, run: pip install ".[shift]"'


@dataclass(frozen=True)
class Pretrained:
    name: str  # on the hub, or a folder
    revision: str | None  # the commit on the hub
    version: str
    config: dict[str, Any]

    @classmethod
    def find(cls, name: str) -> "Pretrained":
        """The model in a folder, or of a name on the hub."""
        folder = Path(name).expanduser()
        config_file = folder / "config.json" if folder.is_dir() else _hub_config(name)
        try:
            config = dict(json.loads(config_file.read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError) as error:
            raise UserError("bad_system", f"{name} has no readable config.json: {error}.") from error
        if folder.is_dir():
            place = str(folder.resolve())
            return cls(place, None, digest({place: stamp(folder)}), config)
        commit = config_file.parent.name
        return cls(name, commit, digest({name: commit}), config)

    def prefix(self, pair: Pair) -> str:
        """T5's instruction. Its config lists one for each pair that it knows."""
        tasks = self.config.get("task_specific_params") or {}
        known = {task: setting for task, setting in tasks.items() if task.startswith("translation_")}
        wanted = f"translation_{pair.base.source}_to_{pair.base.target}"
        if known and wanted not in known:
            pairs = ", ".join(task.removeprefix("translation_").replace("_to_", "-") for task in known)
            raise UserError(
                "bad_system", f"{self.name} translates {pairs}, not {pair}. To try anyway, give --prefix."
            )
        return str(known.get(wanted, {}).get("prefix", ""))

    def converted(self, cache: Path, required: bool) -> Path | None:
        """The model in CTranslate2's int8, made once. None if it cannot be made, and is not `required`."""
        folder = cache / "converted" / self.version
        if find_spec("ctranslate2") is None:
            if required:
                raise UserError("missing_extra", f"CTranslate2 is not installed. {_INSTALL}")
            return None
        if folder.is_dir():
            return folder
        with self.loading():
            from ctranslate2.converters import TransformersConverter
            from transformers import AutoConfig

            if not AutoConfig.from_pretrained(self.name, revision=self.revision).is_encoder_decoder:
                raise UserError("bad_system", f"{self.name} is no translation (encoder-decoder) model.")
            folder.parent.mkdir(parents=True, exist_ok=True)
            partial = folder.with_suffix(".partial")
            with FileLock(folder.with_suffix(".lock")):
                if folder.is_dir():
                    return folder
                try:
                    converter = TransformersConverter(self.name, revision=self.revision)
                    converter.convert(str(partial), quantization="int8", force=True)
                except (ValueError, KeyError, AttributeError, NotImplementedError) as error:
                    shutil.rmtree(partial, ignore_errors=True)
                    problem = f"CTranslate2 cannot convert {self.name}: {_first_words(error)}."
                    if required:
                        raise UserError("bad_system", problem) from error
                    print(f"retouche: {problem} It runs through transformers.", file=sys.stderr)
                    return None
                return partial.rename(folder)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Encloses a use of transformers, and turns what it raises into a refusal that names the model."""
        if find_spec("transformers") is None:
            raise UserError("missing_extra", f"{self.name} needs transformers. {_INSTALL}")
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        if not sys.stderr.isatty():
            from transformers.utils.logging import disable_progress_bar

            disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            yield
        except REFUSALS:
            raise
        except Exception as error:  # Each of the hub, safetensors and the tokenizers has errors of its own.
            raise UserError("bad_system", f"Cannot load {self.name}: {_first_words(error)}.") from error


def _hub_config(name: str) -> Path:
    """The config of the first cached commit that has weights too, or else of the hub's current one."""
    try:
        for folder in hub.snapshots(name):
            if (folder / "config.json").is_file() and any(any(folder.glob(files)) for files in _WEIGHTS):
                return folder / "config.json"
        return hub.download(name, ["config.json"])
    except (ModelError, OSError, ValueError) as error:  # The last is for what cannot be a name on the hub.
        cause = f" {error}" if isinstance(error, ModelError) else ""
        raise UserError(
            "model_unavailable",
            f"The system {name} is not a model folder here.{cause} For a file of translations, use --output.",
        ) from error


def _first_words(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(" (supported")[0][:300].rstrip(". ")
