"""Turning the files, folders and zips that a user names into memory files, each with its reader."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.files import scratch_folder
from tm_store.formats.archives import ARCHIVES, Found, Unpacker
from tm_store.formats.base import ImportIssue, ReadOptions, Record
from tm_store.formats.registry import MEMORY_READERS, check_importable, read_head, recognise
from tm_store.formats.tables.aligned import name_language, read_aligned, read_languages
from tm_store.formats.tables.delimited import is_table
from tm_store.formats.tables.units import read_tsv
from tm_store.formats.xmlstream import xml_root
from tm_store.text.languages import Pair

Read = Callable[[ReadOptions], Iterator[Record | ImportIssue]]

_OTHER_DOCUMENTS = (".doc", ".docx", ".ods", ".odt", ".pdf", ".sdltm", ".xls", ".tar", ".7z", ".rar")
_GLOSSARY = "is a glossary. Import it with `retouche glossary import`."


@dataclass(frozen=True)
class MemoryFile:
    name: Path  # as the user knows it, such as `client.zip/2019.tmx`
    size: int
    read: Read
    #: Whether the user named it. One that was only found in a folder or a zip may have nothing for the pair.
    named: bool = True


@dataclass
class Gathered:
    files: list[MemoryFile] = field(default_factory=list)
    passed_over: list[tuple[Path, str]] = field(default_factory=list)  # each with the reason

    def add(self, files: Sequence[Found], read: Read) -> None:
        size = sum(file.path.stat().st_size for file in files)
        self.files.append(MemoryFile(files[0].name, size, partial(_read, files, read), files[0].named))

    def refuse(self, file: Found, reason: str) -> None:
        if file.named:
            raise BadFileError(f"{file.name} {reason}")
        self.passed_over.append((file.name, f"It {reason}"))


@contextmanager
def gather(paths: Sequence[Path], pair: Pair | None) -> Iterator[Gathered]:
    """Find the memory files at these paths. They can be read until the block ends.

    All are checked first, so a typo costs no long import.
    """

    def wanted(name: Path) -> bool:
        return name.suffix.lower() in MEMORY_READERS or name_language(name, pair) is not None

    with ExitStack() as stack:
        scratch = cache(lambda: stack.enter_context(scratch_folder()))
        unpacker = Unpacker(scratch, wanted)
        gathered = Gathered(passed_over=unpacker.passed_over)
        texts: list[Found] = []
        for path in paths:
            check_importable(path)
            try:
                texts += [file for file in unpacker.files(path) if not _place(file, pair, gathered)]
            except OSError as error:
                raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
        _align(texts, pair, gathered)
        yield gathered


def _place(file: Found, pair: Pair | None, gathered: Gathered) -> bool:
    """Give the file its reader, or refuse it. False if it may be one side of a line-aligned text."""
    suffix = file.name.suffix.lower()
    if suffix in _OTHER_DOCUMENTS:
        gathered.refuse(file, _unknown_format())
        return True
    head = read_head(file.path)
    found = recognise(head)
    if reader := found.read_memory if found else MEMORY_READERS.get(suffix):
        if not found and suffix in (".txt", ".tsv") and not is_table(head, pair):
            return False
        if not found and suffix == ".xml" and (root := xml_root(head)):
            gathered.refuse(file, f"is neither TMX nor XLIFF: its root element is <{root[:50]}>.")
        else:
            gathered.add([file], partial(reader, file.path))
    elif found:
        gathered.refuse(file, _GLOSSARY if found.read_glossary else _unknown_format())
    return bool(reader or found)


def _align(texts: Sequence[Found], pair: Pair | None, gathered: Gathered) -> None:
    """Pair files by the languages in their names, or else take the two that the user named."""
    groups: defaultdict[Path, dict[str, Found]] = defaultdict(dict)
    languages: dict[Found, str] = {}
    for file in texts:
        if found := name_language(file.name, pair):
            groups[found[0]].setdefault(found[1], file)
            languages[file] = found[1]
    sets = [group for group in groups.values() if len(group) > 1]
    paired = {file for group in sets for file in group.values()}
    alone = [file for file in dict.fromkeys(texts) if file not in paired]
    named = [file for file in alone if file.named]
    if len(named) == 2:
        alone = [file for file in alone if not file.named]
        if len(by_language := {languages[file]: file for file in named if file in languages}) == 2:
            sets.append(by_language)
        else:
            gathered.add(named, partial(read_aligned, named[0].path, named[1].path))
    for group in sets:
        files, paths = list(group.values()), {language: file.path for language, file in group.items()}
        gathered.add(files, partial(read_languages, paths, all(file.named for file in files)))
    for file in alone:
        if file.named and file.name.suffix.lower() in MEMORY_READERS:
            gathered.add([file], partial(read_tsv, file.path))  # It may be a table after a long preamble.
        elif file in languages or file.name.suffix.lower() in MEMORY_READERS:
            gathered.refuse(file, "has one column, and no file of its translations comes with it.")
        else:
            gathered.refuse(file, _unknown_format())


def _unknown_format() -> str:
    return f"is not in a format that can be imported: {', '.join((*MEMORY_READERS, *ARCHIVES))}."


def _read(files: Sequence[Found], read: Read, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    """Read, with errors that name each file as the user knows it, and not as its copy out of a zip."""
    try:
        yield from read(options)
    except BadFileError as error:
        message = str(error)
        for file in files:
            message = message.replace(str(file.path), str(file.name))
        raise type(error)(message) from error
