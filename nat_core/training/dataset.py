"""Examples on disk. They are written once, in chunks that survive a kill, and read through a memory map."""

import io
import json
import mmap
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from nat_core.errors import ModelError
from nat_core.files import write_json, write_whole
from nat_core.model.example import Example, Match, Symbol, Text
from nat_core.model.vocabulary import Vocabulary
from nat_core.training.processes import Processes

MATCHES = 3
# Token counts are kept apart from the text, so that batches can be planned without reading any.
ENTRY = numpy.dtype(
    [("end", "<u8"), ("tokens", "<u2"), ("match_tokens", "<u2", MATCHES), ("back_translated", "?")]
)
Index = NDArray[numpy.void]
_FORMAT = 1
_TEXT, _INDEX, _LABEL, _BEGUN = "examples.jsonl", "index.bin", "shelf.json", "begun.json"


class Dataset:
    """The examples of a folder. Its `label` says what they are, and its `index` how long."""

    def __init__(self, folder: Path) -> None:
        try:
            self.label: dict[str, Any] = json.loads((folder / _LABEL).read_text(encoding="utf-8"))
            if self.label["format"] != _FORMAT:
                raise ValueError("another release wrote them")
            self._text = _mapped(folder / _TEXT)
            self.index: Index = numpy.frombuffer(_mapped(folder / _INDEX), ENTRY)
            if len(self) != self.label["examples"] or len(self._text) != self.index["end"][-1:].sum():
                raise ValueError("a file is cut short")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(
                "bad_data",
                f"Cannot read the examples in {folder} ({error}). Delete it to prepare them again.",
            ) from error

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / _LABEL).is_file()

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, at: int) -> Example:
        ends = self.index["end"]
        source, matches, reference = json.loads(self._text[int(ends[at - 1]) if at else 0 : int(ends[at])])
        found = tuple(Match(_text(old), _text(new), similarity) for old, new, similarity in matches)
        return Example(_text(source), found, _text(reference))

    def __iter__(self) -> Iterator[Example]:
        return (self[at] for at in range(len(self)))

    def memories(self) -> list[range]:
        """The places of each memory's examples."""
        return [range(*bounds) for bounds in pairwise([0, *self.label.get("ends", [len(self)])])]


class DatasetWriter:
    """Writes a dataset in numbered chunks. The processes take them in turn, and their number changes nothing.

    `label` says what the dataset holds. Chunks that were left under another label are not used.
    """

    def __init__(self, folder: Path, label: Mapping[str, Any], processes: Processes) -> None:
        self._folder, self._label, self._processes = folder, dict(label), processes
        if processes.leads:
            begun, wanted = folder / _BEGUN, json.dumps(label).encode()
            if not (begun.is_file() and begun.read_bytes() == wanted):
                for path in folder.glob(_LABEL):
                    path.unlink()
                self._drop_chunks()
                write_whole(begun, wanted)
        processes.wait()

    def wants(self, chunk: int) -> bool:
        return chunk % self._processes.count == self._processes.rank and not self._path(chunk).is_file()

    def write(self, chunk: int, examples: Sequence[Example], index: Index) -> None:
        lines = [_line(example) for example in examples]
        index = index.copy()
        index["end"] = numpy.cumsum([len(line) for line in lines])
        content = io.BytesIO()
        numpy.savez(content, text=numpy.frombuffer(b"".join(lines), numpy.uint8), index=index)
        write_whole(self._path(chunk), content.getvalue())

    def finish(self, ends: Sequence[int]) -> Dataset:
        """Joins the chunks. Each of `ends` is the number of chunks up to the end of one memory."""
        self._processes.wait()
        if self._processes.leads:
            try:
                written = self._join(ends[-1])
            except OSError as error:
                raise ModelError("cannot_write", f"Cannot write {self._folder}: {error.strerror}.") from error
            sizes = {"examples": written[-1], "ends": [written[end] for end in ends]}
            write_json(self._folder / _LABEL, self._label | {"format": _FORMAT, **sizes})
            self._drop_chunks()
        self._processes.wait()
        return Dataset(self._folder)

    def _join(self, chunks: int) -> list[int]:
        """Returns how many examples there are before each chunk, and in all."""
        written = [0]
        with (self._folder / _TEXT).open("wb") as text, (self._folder / _INDEX).open("wb") as entries:
            for chunk in range(chunks):
                with numpy.load(self._path(chunk)) as arrays:
                    index = arrays["index"]
                    index["end"] += text.tell()
                    entries.write(index.tobytes())
                    text.write(arrays["text"].tobytes())
                written.append(written[-1] + len(index))
        return written

    def _path(self, chunk: int) -> Path:
        return self._folder / f"{chunk}.chunk"

    def _drop_chunks(self) -> None:
        for path in [*self._folder.glob("*.chunk"), *self._folder.glob(_BEGUN)]:
            path.unlink()


def measure(examples: Sequence[Example], vocabulary: Vocabulary, back_translated: bool = False) -> Index:
    """The index of some examples, with their token counts."""
    index = numpy.zeros(len(examples), ENTRY)
    index["back_translated"] = back_translated
    for at, example in enumerate(examples):
        source = vocabulary.sentence(example.source, "source")
        index["tokens"][at] = len(source) + len(vocabulary.sentence(example.reference))
        for place, match in enumerate(example.matches[:MATCHES]):
            index["match_tokens"][at, place] = len(vocabulary.sentence(match.target))
    return index


def _mapped(path: Path) -> mmap.mmap | bytes:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""


def _line(example: Example) -> bytes:
    def flat(text: Text) -> list[object]:
        return [p if isinstance(p, str) else (p.kind, p.slot, p.text, p.ordered) for p in text]

    matches = [(flat(match.source), flat(match.target), match.similarity) for match in example.matches]
    record = flat(example.source), matches, flat(example.reference)
    return (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n").encode()


def _text(parts: list[Any]) -> Text:
    return tuple(part if isinstance(part, str) else Symbol(*part) for part in parts)
