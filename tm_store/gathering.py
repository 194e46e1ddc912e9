"""Turning the paths that a user names into the files to read, each with its reader."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.formats.aligned import name_language, read_aligned, read_languages
from tm_store.formats.mo import read_mo
from tm_store.formats.po import read_po
from tm_store.formats.reading import ReadOptions, Record, Remark
from tm_store.formats.sniffing import GLOSSARY_ROOTS, is_table, xml_root
from tm_store.formats.textfile import TextFile
from tm_store.formats.tmx import read_tmx
from tm_store.formats.tsv import read_tsv
from tm_store.formats.wordfast import is_wordfast, read_wordfast
from tm_store.formats.xliff import read_xliff
from tm_store.formats.xlsx import read_xlsx
from tm_store.languages import Pair
from tm_store.scratch import scratch_folder
from tm_store.unpacking import ARCHIVES, Found, Unpacker

Reader = Callable[[Path, ReadOptions], Iterator[Record | Remark]]
Read = Callable[[ReadOptions], Iterator[Record | Remark]]

READERS: dict[str, Reader] = {
    **dict.fromkeys((".tmx", ".xml"), read_tmx),
    **dict.fromkeys((".xlf", ".xlf2", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf"), read_xliff),
    **dict.fromkeys((".po", ".pot"), read_po),
    **dict.fromkeys((".mo", ".gmo"), read_mo),
    **dict.fromkeys((".tsv", ".tab", ".csv", ".txt"), read_tsv),
    **dict.fromkeys((".xlsx", ".xlsm"), read_xlsx),
}
_BY_ROOT: dict[str | None, Reader] = {"tmx": read_tmx, "xliff": read_xliff}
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
    """The files can be read until the block ends. All are checked first, so a typo costs no long import."""

    def wanted(name: Path) -> bool:
        return name.suffix.lower() in READERS or name_language(name, pair) is not None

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


def check_importable(path: Path) -> int:
    """The size of a file that could be read, or 0 for a folder. Its format may depend on the other files."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    if path.is_dir():
        return 0
    if not path.is_file():
        raise BadFileError(f"{path} is not an ordinary file.")
    if size == 0:
        raise BadFileError(f"{path} is empty.")
    return size


def _place(file: Found, pair: Pair | None, gathered: Gathered) -> bool:
    """Give the file its reader, or refuse it. False if it may be one side of a line-aligned text."""
    suffix = file.name.suffix.lower()
    reader = READERS.get(suffix)
    if suffix in _OTHER_DOCUMENTS:
        gathered.refuse(file, _unknown_format())
        return True
    if reader in (None, read_tmx, read_xliff, read_tsv):
        try:
            head = TextFile(file.path).head()
        except BadFileError:
            head = ""  # Not text, or in an encoding that only --encoding can name: the reader will say.
        root = xml_root(head)
        if root in GLOSSARY_ROOTS:
            gathered.refuse(file, _GLOSSARY)
            return True
        if root in _BY_ROOT:
            reader = _BY_ROOT[root]
        elif is_wordfast(head):
            reader = read_wordfast
        elif suffix == ".xml" and root:
            gathered.refuse(file, f"is neither TMX nor XLIFF: its root element is <{root[:50]}>.")
            return True
        elif suffix in (".txt", ".tsv") and not is_table(head, pair):
            return False
    if reader:
        gathered.add([file], partial(reader, file.path))
    return reader is not None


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
        if file.named and file.name.suffix.lower() in READERS:
            gathered.add([file], partial(read_tsv, file.path))  # It may be a table after a long preamble.
        elif file in languages or file.name.suffix.lower() in READERS:
            gathered.refuse(file, "has one column, and no file of its translations comes with it.")
        else:
            gathered.refuse(file, _unknown_format())


def _unknown_format() -> str:
    return f"is not in a format that can be imported: {', '.join((*READERS, *ARCHIVES))}."


def _read(files: Sequence[Found], read: Read, options: ReadOptions) -> Iterator[Record | Remark]:
    """A reader knows only the copy of a file that was in a zip, and the user only the original."""
    try:
        yield from read(options)
    except BadFileError as error:
        message = str(error)
        for file in files:
            message = message.replace(str(file.path), str(file.name))
        raise type(error)(message) from error
