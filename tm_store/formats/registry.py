"""Which format a file has, and opening it with that format's reader."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path

from tm_store.documents.document import Document
from tm_store.errors import BadFileError, BadLanguageError
from tm_store.files import scratch_folder
from tm_store.formats.archives import ARCHIVES, Found, Unpacker
from tm_store.formats.base import Contents, DocumentFormat, ImportIssue, OpenOptions, ReadOptions, Record, Row
from tm_store.formats.office import DOCX
from tm_store.formats.po import PO
from tm_store.formats.po.mo import read_mo
from tm_store.formats.po.reading import read_po
from tm_store.formats.tables.aligned import name_language, read_aligned, read_languages
from tm_store.formats.tables.columns import SAMPLE_ROWS, find_header
from tm_store.formats.tables.delimited import sample_rows
from tm_store.formats.tables.units import read_tsv, read_xlsx
from tm_store.formats.tables.wordfast import is_wordfast, read_wordfast
from tm_store.formats.text import PASTED, TEXT
from tm_store.formats.textfile import TextFile
from tm_store.formats.tmx import read_tmx
from tm_store.formats.xliff import XLIFF
from tm_store.formats.xliff.reading import read_xliff
from tm_store.text.languages import Pair, base_language

# Telling a file's format by how it starts, where its extension could mean several.


GLOSSARY_ROOTS = ("martif", "tbx", "TBX", "mtf")

_PROLOGUE = re.compile(r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<![^<>]*+>?|[\s\]>]++", re.DOTALL)
_ROOT = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)[\s/>]")


def xml_root(head: str) -> str | None:
    """The local name of the first element."""
    position = 0
    while skipped := _PROLOGUE.match(head, position):
        position = skipped.end()
    root = _ROOT.match(head, position)
    return root[1] if root else None


def is_table(head: str, expected: Pair | None) -> bool:
    """Whether the text has columns, as opposed to one segment on each line."""
    lines = list(islice(filter(str.strip, head.split("\n")), SAMPLE_ROWS))
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return True
    return any(find_header(sample_rows(lines[:10], delimiter), expected) for delimiter in "\t;,")


# Turning the paths that a user names into the files to read, each with its reader.


Reader = Callable[[Path, ReadOptions], Iterator[Record | ImportIssue]]
Read = Callable[[ReadOptions], Iterator[Record | ImportIssue]]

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


def _read(files: Sequence[Found], read: Read, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    """A reader knows only the copy of a file that was in a zip, and the user only the original."""
    try:
        yield from read(options)
    except BadFileError as error:
        message = str(error)
        for file in files:
            message = message.replace(str(file.path), str(file.name))
        raise type(error)(message) from error


# Opening a file as a document: which format it has, and which languages.


UNKNOWN_LANGUAGE = "und"

_BY_EXTENSION = {
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf", ".xlf2"), XLIFF),
    **dict.fromkeys((".po", ".pot"), PO),
    ".docx": DOCX,
    **dict.fromkeys((".txt", ".text"), TEXT),
}
FORMATS = {known.name: known for known in (*_BY_EXTENSION.values(), PASTED)}

_XLIFF_ROOT = re.compile(rb"<(?:[\w.-]{1,40}:)?xliff[\s>]")
_HEAD_BYTES = 65_536


@dataclass(frozen=True)
class OpenFile:
    path: Path
    format: DocumentFormat
    rows: Sequence[Row]
    pair: Pair
    encoding: str | None = None

    @property
    def bilingual(self) -> bool:
        """Whether the file keeps a target beside its source, with a state."""
        return self.format in (XLIFF, PO)

    def written(self, rows: Sequence[Row]) -> bytes:
        return self.format.write(self.path, rows, OpenOptions(self.pair, self.encoding))


def open_file(
    path: Path,
    source: str | None = None,
    target: str | None = None,
    encoding: str | None = None,
    languages_needed: bool = True,
) -> OpenFile:
    """`source` and `target` are the languages, each needed only if the file does not name it."""
    found = _format_of(path)
    if not (source and target):
        contents = found.read(path, OpenOptions(None, encoding))
        given = source or target
        source, target = source or contents.source_language, target or contents.target_language
        if not (source and target and source != target):
            if languages_needed:
                raise _ask_for_languages(path, source, target)
            return OpenFile(path, found, contents.rows, Pair(source or UNKNOWN_LANGUAGE, UNKNOWN_LANGUAGE))
        if not given:
            return _opened(path, found, contents, Pair.of(source, target), encoding)
    # The pair decides how many plural forms there are, and where sentences end.
    pair = Pair.of(source, target)
    return _opened(path, found, found.read(path, OpenOptions(pair, encoding)), pair, encoding)


def check_extension(output: Path, written: DocumentFormat) -> None:
    """Nothing is converted, so a name that promises another format would make a file that nothing opens."""
    if _BY_EXTENSION.get(output.suffix.lower(), written) not in (written, TEXT):
        raise BadFileError(
            f"{output} has the extension of another format: the file stays {written.name.upper()}."
        )


def export_name(document: Document) -> str:
    """The document's name, with the extension of its file added if it has none that fits its format."""
    written = TEXT if document.format == PASTED.name else FORMATS[document.format]
    fitting = [extension for extension, known in _BY_EXTENSION.items() if known is written]
    own = document.extension or fitting[0]
    name = re.sub(r"[/\\]", "_", document.name).strip(". ") or "document"
    if name.lower().endswith((own.lower(), *fitting, *([".xml"] if written is XLIFF else []))):
        return name
    return name + own


def _opened(
    path: Path, found: DocumentFormat, contents: Contents, pair: Pair, encoding: str | None
) -> OpenFile:
    source, target = contents.source_language, contents.target_language
    # A template is often labelled as a translation into its own language.
    target = None if target == (source or pair.source) else target
    for side, named, given in (("source", source, pair.source), ("target", target, pair.target)):
        if named and base_language(named) != base_language(given):
            raise BadLanguageError(f"{path} says that its {side} language is {named}, not {given}.")
    if not contents.rows:
        raise BadFileError(f"{path} has no text to translate.")
    return OpenFile(path, found, contents.rows, pair, encoding)


def _ask_for_languages(path: Path, source: str | None, target: str | None) -> BadLanguageError:
    if source:
        return BadLanguageError(f"{path} names no target language other than {source}. Choose one (--to).")
    if target:
        return BadLanguageError(f"{path} does not name its source language. Choose one (--from).")
    return BadLanguageError(f"{path} does not name its languages. Choose them (--from and --to).")


def _format_of(path: Path) -> DocumentFormat:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    if found := _BY_EXTENSION.get(path.suffix.lower()):
        return found
    # Many tools give XLIFF an extension of their own, or .xml. Without its NULs, UTF-16 reads as ASCII.
    if _XLIFF_ROOT.search(head.replace(b"\0", b"")):
        return XLIFF
    raise BadFileError(
        f"{path} is not a document that Retouche opens. It takes XLIFF, PO, DOCX and plain text (.txt)."
    )
