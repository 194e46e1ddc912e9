"""Every request, reply and event of the API, which are also what the command line prints as JSON.

The pages import this module too, so it needs neither Flask, nor SQLAlchemy, nor torch. A few of the
store's words and limits are therefore repeated here, and a test keeps them equal.
"""

from collections.abc import Callable
from datetime import date, datetime
from functools import cache, reduce
from operator import or_
from types import SimpleNamespace
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    create_model,
    field_validator,
)

from backend.decoders import DECODERS, Decoder
from backend.errors import UserError
from tm_store.text import segment, unit
from tm_store.text.bands import LOWEST_FUZZY, USUAL_FLOOR, Band
from tm_store.text.languages import Pair
from tm_store.text.term import TermEntry
from tm_store.text.unit import MAX_NAME_CHARS

MAX_MESSAGE_BYTES = 4_000_000
MAX_ID = 2**31 - 1


# Fields.


def _read_code(value: object) -> segment.Code:
    return value if isinstance(value, segment.Code) else segment.Code.from_wire(value)


def _read_segment(value: object) -> segment.Segment:
    return value if isinstance(value, segment.Segment) else segment.Segment.from_wire(value)


def _write_advice(message: str, info: SerializationInfo[Callable[[str], str] | None]) -> str:
    return info.context(message) if info.context else message


_CODE = {
    "type": "object",
    "properties": {
        "code": {"type": "string", "minLength": 1},
        "kind": {"type": "string", "enum": [*get_args(segment.CodeKind)]},
        "native": {"type": "string"},
    },
    "required": ["code", "kind"],
}
_SEGMENT = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"anyOf": [{"type": "string"}, _CODE]}}]}

# A length limit also makes pydantic refuse half a surrogate pair, which JSON can carry and UTF-8 cannot.
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
_Names = Annotated[list[Name], Field(max_length=100)]
_Memories = Annotated[list[Name], Field(min_length=1, max_length=100)]
Text = Annotated[str, Field(max_length=10_000)]
Index = Annotated[int, Field(ge=0, lt=2**31)]
Probability = Annotated[float, Field(ge=0, le=1)]
Timestamp = Annotated[datetime, PlainSerializer(lambda time: time.isoformat(timespec="seconds"), str, "json")]
#: A message that may name a flag or a command. The server rewords those for clients that have neither.
Advice = Annotated[str, PlainSerializer(_write_advice, str)]
Code = Annotated[
    segment.Code,
    PlainValidator(_read_code),
    PlainSerializer(segment.Code.to_wire),
    WithJsonSchema(_CODE | {"required": ["code", "kind", "native"], "additionalProperties": False}),
]
# The store's own error passes through pydantic, and keeps its code (`segment_too_long`).
Segment = Annotated[
    segment.Segment,
    PlainValidator(_read_segment),
    PlainSerializer(segment.Segment.to_wire),
    WithJsonSchema(_SEGMENT),
]


# Requests. Anything but what they declare is refused, with a message that names the field.


class Message(BaseModel):
    """What a client sends."""

    # A misspelt `memory` for `memories` would otherwise translate with no memory, and look like success.
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class Query(Message):
    """The fields of a query string, which are all text until they are converted."""

    model_config = ConfigDict(strict=False)


class PairQuery(Query):
    """A pair that may be left out."""

    source_language: Name | None = Field(default=None, alias="from")
    target_language: Name | None = Field(default=None, alias="to")

    def pair(self) -> Pair | None:
        if self.source_language and self.target_language:
            return Pair.of(self.source_language, self.target_language)
        if self.source_language or self.target_language:
            raise UserError("bad_language", "Give both `from` and `to`, or neither.")
        return None


class PairMessage(Message):
    source_language: Name = Field(alias="from")
    target_language: Name = Field(alias="to")

    def pair(self) -> Pair:
        return Pair.of(self.source_language, self.target_language)


M = TypeVar("M", bound=Message)


def parse(shape: type[M], payload: object) -> M:
    if not isinstance(payload, dict):
        raise UserError("bad_request", "The request must be a JSON object.")
    try:
        return shape.model_validate(payload)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()[:5]
        ]
        raise UserError("bad_request", f"The request is malformed. {'; '.join(faults)}.") from None


def request_id(payload: object) -> str | int:
    """The client's own name for a request, which every event of its stream repeats."""
    value = payload.get("request") if isinstance(payload, dict) else None
    if isinstance(value, str) and 0 < len(value) <= MAX_NAME_CHARS:
        return value
    # JavaScript would round a larger number, and then not know its own request.
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) < 2**53:
        return value
    raise UserError(
        "bad_request",
        f"Send an object whose 'request' is an integer or a string of 1 to {MAX_NAME_CHARS} characters.",
    )


# Replies.


class Reply(BaseModel):
    """What the server answers, or a part of it."""

    model_config = ConfigDict(
        defer_build=True,  # A command uses one or two of these, and should not wait for all of them.
        populate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        json_schema_serialization_defaults_required=True,
    )

    @classmethod
    def of(cls, *records: object, **fields: object) -> Self:
        """Read each field that is not given from the first record that has an attribute of its name."""
        return cls.model_validate(_Attributes(SimpleNamespace(**fields), *records), from_attributes=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class _Attributes:
    def __init__(self, *records: object) -> None:
        self._records = records

    def __getattr__(self, name: str) -> object:
        for record in self._records:
            if hasattr(record, name):
                return getattr(record, name)
        raise AttributeError(name)


class Done(Reply):
    ok: Literal[True] = True


class Fault(Reply):
    code: str
    message: str


class Refusal(Reply):
    error: Fault


def _language(name: str, side: str) -> Any:
    """A language of a reply, which is read from JSON, from a record's `pair`, or from a `Pair` itself."""
    places = AliasChoices(name, f"{side}_language", AliasPath("pair", side), side)
    return Field(validation_alias=places, serialization_alias=name)


class LanguagePair(Reply):
    source_language: str = _language("from", "source")
    target_language: str = _language("to", "target")

    @property
    def languages(self) -> dict[str, str]:
        """The pair as a request names it."""
        return {"from": self.source_language, "to": self.target_language}

    @property
    def label(self) -> str:
        return f"{self.source_language} → {self.target_language}"


# Matches and suggestions.


Priority = Literal["interactive", "prefetch", "batch"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)  # the most urgent first
SuggestionKind = Literal["exact", "repaired", "copied", "scratch", "none"]
SpanOrigin = Literal["kept", "inserted", "typed"]
EditOrigin = Literal["rule", "memory", "model"]
ChangeStatus = Literal["answered", "unanswered", "unsure"]


class Pin(Message):
    """A rejected edit: the match's tokens with ids `start` to `end - 1` stay, and `rejected` stays out."""

    model_config = ConfigDict(frozen=True)

    start: Index
    end: Index
    rejected: Text = ""


class TermConstraint(Message):
    target: Name
    source: Text = ""
    forbidden: bool = False


class Context(Message):
    before: Segment | None = None
    after: Segment | None = None
    key: Text | None = None

    def to_context(self) -> unit.Context:
        before, after = (side.text if side else None for side in (self.before, self.after))
        return unit.Context(before, after, self.key or "")


class SuggestRequest(PairMessage):
    source: Segment
    memories: _Names = Field(default=[])
    decoder: Name | None = None
    match: Index | None = None
    prefix: Segment | None = None
    pinned: list[Pin] = Field(default=[], max_length=200)
    terms: list[TermConstraint] = Field(default=[], max_length=200)
    glossaries: _Names = Field(default=[])
    context: Context | None = None
    priority: Priority = "interactive"

    @field_validator("decoder")
    @classmethod
    def _known_decoder(cls, decoder: str | None) -> str | None:
        if decoder is not None and decoder not in DECODERS:
            raise ValueError(f"must be one of {', '.join(DECODERS)}")
        return decoder


class Lookup(PairMessage):
    source: Segment
    memories: _Memories
    limit: int = Field(default=3, ge=1, le=100)
    min_score: int = Field(default=40, ge=0, le=100, alias="min")
    context: Context | None = None


class Match(Reply):
    id: int
    source: Segment
    target: Segment
    similarity: float
    score: int
    penalties: list[str]
    memory: str
    reversed: bool  # The unit is stored under the opposite pair.
    author: str | None
    created: Timestamp | None
    changed: Timestamp | None


class DiffRun(Reply):
    op: Literal["same", "removed", "new"]
    text: str


class DiffedMatch(Match):
    diff: list[DiffRun]


class Span(Reply):
    model_config = ConfigDict(frozen=True)

    text: str
    origin: SpanOrigin
    doubtful: bool = False
    stale: bool = Field(default=False, description="It translates words that the source no longer has.")
    code: Code | None = Field(default=None, exclude_if=lambda code: code is None)


class SourceChange(Reply):
    """A difference between the match's source and the segment, and whether the suggestion follows it."""

    removed: str
    added: str
    status: ChangeStatus


class Edit(Reply):
    """A change to the match. `start` and `end` are those of the pin that rejects it."""

    model_config = ConfigDict(frozen=True)

    start: int
    end: int
    deleted: str
    inserted: str
    confidence: float | None
    origin: EditOrigin
    changes: list[int] = Field(description="The places, in `changes`, of those that it answers.")
    units: list[int] = Field(description="The ids of units that its wording comes from.")


class SuggestionWarning(Reply):
    model_config = ConfigDict(frozen=True)

    code: str
    message: Advice

    @property
    def about_the_pair(self) -> bool:
        """Whether every segment of a job would have it, so that it says nothing of this one."""
        return self.code in ("no_model", "model_unavailable", "decoder")


class Suggestion(Reply):
    target: Segment
    kind: SuggestionKind
    confidence: float | None = None
    stop: str
    spans: list[Span]
    changes: list[SourceChange] = Field(default=[])
    edits: list[Edit] = Field(default=[])
    warnings: list[SuggestionWarning] = Field(default=[])


# The edit stream.


class Cancel(Message):
    request: Name | int


class Suggest(SuggestRequest, Cancel):
    """Asks for a stream of edits. Using the id of a running request cancels that one."""


class Token(Reply):
    id: int = Field(description="Never reused within a request.")
    text: str = Field(description="Display text, spaces included. Empty for a code.")
    code: Code | None = Field(default=None, exclude_if=lambda code: code is None)


class FilledToken(Token):
    p: Probability


class DeletedToken(Reply):
    id: int
    p: Probability


class Gap(Reply):
    after: int | None = Field(description="The token that the slots follow; null is the front.")
    ids: list[int]


class StartEvent(Reply):
    """The match that will be repaired, and its target as tokens."""

    type: Literal["start"] = "start"
    model: str | None
    decoder: str | None = Field(description="Null if the match is offered as it is.")
    match: DiffedMatch | None
    tokens: list[Token]


class DeleteEvent(Reply):
    """Tokens, or slots that went unused, leave the target."""

    type: Literal["delete"] = "delete"
    round: int
    tokens: list[DeletedToken] = Field(min_length=1)


class OpenEvent(Reply):
    """Empty slots open."""

    type: Literal["open"] = "open"
    round: int
    gaps: list[Gap] = Field(min_length=1)


class FillEvent(Reply):
    """Slots are given their text."""

    type: Literal["fill"] = "fill"
    round: int
    tokens: list[FilledToken] = Field(min_length=1)


class DoneEvent(Suggestion):
    """Ends a request. The tokens join to `target`, apart from white space at its ends."""

    type: Literal["done"] = "done"
    ms: int


class ErrorEvent(Fault):
    """Ends a request."""

    type: Literal["error"] = "error"


Event = StartEvent | DeleteEvent | OpenEvent | FillEvent | DoneEvent | ErrorEvent


class Envelope(Reply):
    """The fields that a socket adds to each event."""

    v: Literal[1] = 1
    request: str | int | None = Field(description="Null if the message had no usable id.")
    seq: int = Field(ge=0, description="Counts from 0 without gaps.")


@cache
def stream_schema() -> dict[str, Any]:
    """The JSON Schema of an `edit` event. What a client emits is under `$defs`, as `Suggest` and `Cancel`."""
    sent = tuple(
        create_model(event.__name__, __base__=(event, Envelope), __doc__=event.__doc__)
        for event in get_args(Event)
    )
    schemas, definitions = TypeAdapter.json_schemas(
        [
            ("edit", "serialization", TypeAdapter(reduce(or_, sent))),
            *((shape.__name__, "validation", TypeAdapter(shape)) for shape in (Suggest, Cancel)),
        ]
    )
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An `edit` event of Retouche",
    }
    return heading | schemas["edit", "serialization"] | definitions


# Suggestions, matches and placeholders, as REST gives them.


class Suggested(DoneEvent):
    model: str | None
    match: DiffedMatch | None


class RetaggedMatch(DiffedMatch):
    retagged: Segment  # the target, with the inline codes of the source that was looked up


class Matches(Reply):
    matches: list[RetaggedMatch]


class Texts(Message):
    texts: list[Text] = Field(max_length=1000)


class Placeholders(Reply):
    placeholders: list[list[str]]


# Memories and their imports.


Quoting = Literal["auto", "none", "spreadsheet"]


class NewResource(PairMessage):
    name: Name


class Memory(Reply):
    name: str
    pairs: list[LanguagePair]
    units: int

    @property
    def size(self) -> int:
        return self.units


class MemoryList(Reply):
    memories: list[Memory]


class CreatedResource(LanguagePair):
    name: str


class NameQuery(Query):
    name: Name


class DeletedMemory(Reply):
    name: str
    units: int


class MemoryQuery(PairQuery):
    """A memory, and perhaps one of its pairs."""

    memory: Name


class MemoryExport(MemoryQuery):
    format: Literal["tmx", "tsv", "csv", "xlsx"] = "tmx"


class NewMemoryImport(MemoryQuery):
    encoding: Name | None = None
    quoting: Quoting = "auto"
    author: Name | None = None


class ImportIssue(Reply):
    file: str
    line: int
    reason: Advice
    skipped: bool


class SkippedFile(Reply):
    file: str
    reason: Advice


class ImportReport(Reply):
    id: int
    added: int
    duplicates: int
    skipped: int
    pairs: list[LanguagePair]
    reasons: dict[Advice, int]
    notes: dict[Advice, int]
    remarks: list[ImportIssue]
    passed_over: list[SkippedFile]


class ImportsQuery(Query):
    memory: Name | None = None


class Import(Reply):
    id: int
    files: list[str]
    author: str | None
    date: Timestamp
    added: int
    duplicates: int
    skipped: int
    undone: Timestamp | None


class MemoryImport(Import):
    memory: str = Field(validation_alias="name")


class MemoryImports(Reply):
    imports: list[MemoryImport]


class UndoQuery(Query):
    removed: Index | None = None


class Undo(Reply):
    id: int
    removed: int
    shared: int
    pairs_removed: list[LanguagePair]
    done: bool
    message: str


class MemoryUndo(Undo):
    memory: str = Field(validation_alias="name")
    touched: int
    shared_with: list[int]
    memory_deleted: bool = False  # always


# A memory's abbreviations.


class AbbreviationsQuery(Query):
    memory: Name


class AbbreviationQuery(AbbreviationsQuery):
    language: Name | None = None
    text: Name


class NewAbbreviations(Message):
    memory: Name
    language: Name | None = None
    texts: list[Name] = Field(min_length=1, max_length=5_000)


class Abbreviation(Reply):
    language: str
    text: str


class Abbreviations(Reply):
    abbreviations: list[Abbreviation]


# Units, their history, and the concordance.


MAX_PAGE_UNITS = 500
Revision = Annotated[int, Field(ge=0, lt=2**63)]
ChangeAction = Literal["edit", "delete", "restore"]
SearchSide = Literal["source", "target", "both"]


class Confirm(PairMessage):
    memory: Name
    source: Segment
    target: Segment
    author: Name | None = None
    context: Context | None = None


class Confirmed(Reply):
    id: int
    memory: str


class UnitVersion(LanguagePair):
    source: Segment
    target: Segment
    author: str | None
    creator: str | None
    created: Timestamp | None
    changed: Timestamp | None
    properties: list[unit.Property]
    contexts: list[unit.Context]


class Unit(UnitVersion):
    id: int
    memory: str
    revision: int


class UnitSearch(MemoryQuery):
    search: Text = ""
    after: Index = 0
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_UNITS)


class UnitPage(Reply):
    units: list[Unit]
    next: int | None


class UnitWrite(Message):
    author: Name | None = None
    revision: Revision | None = None


class UnitEdit(UnitWrite):
    source: Segment | None = None
    target: Segment | None = None


class UnitRestore(UnitWrite):
    change: Index | None = None


class UnitDeletion(Query):
    author: Name | None = None
    revision: Revision | None = None


class Change(Reply):
    id: int
    unit: int = Field(validation_alias="unit_id")
    action: ChangeAction
    author: str | None
    date: Timestamp | None
    before: UnitVersion | None
    after: UnitVersion | None
    merged_into: int | None


class History(Reply):
    changes: list[Change]


class HistoryQuery(Query):
    memory: Name
    before: Index = MAX_ID
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_UNITS)


class Concordance(PairMessage):
    text: Text
    side: SearchSide = "both"
    memories: _Memories
    limit: int = Field(default=20, ge=1, le=1000)


class HitRun(Reply):
    text: str
    hit: bool
    translation: bool  # of a hit on the other side


class Occurrence(LanguagePair):
    id: int
    source: Segment
    target: Segment
    source_runs: list[HitRun]
    target_runs: list[HitRun]
    memory: str
    reversed: bool
    author: str | None
    created: Timestamp | None
    changed: Timestamp | None


class Rendering(Reply):
    """A translation of the text that was searched for."""

    text: str
    side: Literal["source", "target"]  # that has it
    units: int  # of those that are listed


class Occurrences(Reply):
    units: list[Occurrence]
    more: bool  # than `limit`
    renderings: list[Rendering]


# Word alignment: links, fragments and proposed terms.


class FragmentLookup(PairMessage):
    source: Segment
    memories: _Memories


class SegmentPair(FragmentLookup):
    target: Segment


class Links(Reply):
    source: list[str]
    target: list[str]
    links: list[list[int]] = Field(description="Each is a place in `source` and one in `target`.")


class Fragment(Reply):
    source: str
    target: str
    units: list[int]


class Fragments(Reply):
    fragments: list[Fragment]


class TermProposal(PairMessage):
    memory: Name
    glossary: Name | None = None
    limit: int = Field(default=100, ge=1, le=1000)


class Example(Reply):
    id: int
    source: Segment
    target: Segment


class ProposedTerm(Reply):
    source: str
    target: str
    units: int = Field(description="That have the source.")
    agreement: float = Field(description="The share of its translations that are this one.")
    example: Example


class ProposedTerms(Reply):
    terms: list[ProposedTerm]


# Glossaries, their terms and their imports.


class Term(LanguagePair):
    id: int
    glossary: str
    source: str
    target: str
    forbidden: bool
    note: str
    revision: int  # another whenever the term says something else; not a count


class TermPage(Reply):
    terms: list[Term]
    next: int | None  # the `after` of the next page, if there is one


class FoundTerm(Term):
    words: str  # of the source, exactly as it has them


class FoundTerms(Reply):
    terms: list[FoundTerm]


class GlossaryQuery(PairQuery):
    glossary: Name


class TermSearch(GlossaryQuery):
    search: Text = ""
    after: Index = 0
    limit: int = Field(default=100, ge=1, le=1000)


class TermText(Message):
    source: Text = ""
    target: Text
    forbidden: bool = False
    note: Text = ""

    def entry(self) -> TermEntry:
        return TermEntry(self.source, self.target, self.forbidden, self.note)


class TermEdit(TermText):
    revision: Revision | None = None


class TermDeletion(Query):
    revision: Revision | None = None


class NewTerm(TermText, PairMessage):
    glossary: Name


class TermLookup(PairMessage):
    source: Segment
    glossaries: _Names


class Glossary(Reply):
    name: str
    pairs: list[LanguagePair]
    terms: int

    @property
    def size(self) -> int:
        return self.terms


Resource = Memory | Glossary


class GlossaryList(Reply):
    glossaries: list[Glossary]


class NewGlossaryImport(GlossaryQuery):
    encoding: Name | None = None
    quoting: Quoting = "auto"


class GlossaryImportsQuery(Query):
    glossary: Name


class GlossaryImport(Import):
    glossary: str = Field(validation_alias="name")


class GlossaryImports(Reply):
    imports: list[GlossaryImport]


class GlossaryUndo(Undo):
    glossary: str = Field(validation_alias="name")


class GlossaryExport(GlossaryQuery):
    format: Literal["tbx", "csv", "tsv", "xlsx"] = "tbx"


# Documents, their rows, and the findings of checks.


MAX_ROWS = 200_000
RowState = Literal["empty", "draft", "confirmed"]
RowOrigin = Literal["exact", "repaired", "copied", "machine", "propagated", "typed", "file"]
Check = Literal[
    "tags",
    "placeholders",
    "numbers",
    "units",
    "negation",
    "addresses",
    "terms",
    "limit",
    "layout",
    "punctuation",
    "spacing",
    "empty",
    "unchanged",
    "untranslated",
    "inconsistent",
]
Score = Annotated[int, Field(ge=0, le=unit.IN_CONTEXT_SCORE)]
_Label = Annotated[Name, Field(pattern=r"^[^\x00-\x1f]+$")]


Decision = Literal["approved", "rejected"]


class DocumentUpload(Query):
    source_language: Name | None = Field(default=None, alias="from")
    target_language: Name | None = Field(default=None, alias="to")
    memory: _Memories
    glossary: _Names = Field(default=[])
    encoding: Name | None = None


class PastedRow(Message):
    source: Segment
    target: Segment | None = None
    confirmed: bool = False


class PastedDocument(PairMessage):
    name: _Label
    memories: _Memories
    glossaries: _Names = Field(default=[])
    rows: list[PastedRow] = Field(default=[], max_length=MAX_ROWS)
    text: str = ""


class DocumentChange(Message):
    name: _Label | None = None
    memories: _Memories | None = None
    glossaries: _Names | None = None


class Count(Reply):
    segments: int
    words: int


class DocumentProgress(Reply):
    """The counts of rows by status. The four that follow `total` add up to it."""

    total: Count
    empty: Count
    draft: Count
    confirmed: Count
    locked: Count


class Document(LanguagePair):
    id: int
    name: str
    format: str
    memories: list[str]
    glossaries: list[str]
    writable: bool
    revision: int
    progress: DocumentProgress
    created: datetime
    changed: datetime
    restored: str | None  # new at each restore of a backup
    notes: list[str] = Field(default=[])  # about its file, such as text that is in no row
    project: int | None = None
    folder: str = ""  # within its project

    @property
    def title(self) -> str:
        """A name that tells it from any other document, though two may share a `name`."""
        return f"{self.name} ({self.label}, no. {self.id})"


class DocumentList(Reply):
    documents: list[Document]


class RowQuery(Query):
    since: Index | None = None


class OfferedRepair(Message):
    repair: Segment
    match: Segment  # the raw match's target
    score: Score


class OfferedWarning(Message):
    code: Annotated[str, Field(pattern=r"^[a-z_]{1,40}$")]
    message: Annotated[str, Field(min_length=1, max_length=50_000)]


class RowTarget(Message):
    target: Segment


class AsRead(Message):
    restored: Name | None = None  # the document's, when the rows were read


class RowDraft(RowTarget):
    version: Index
    origin: RowOrigin | None = None  # `typed`, unless it is given or the text is the same
    score: Score | None = None
    offer: OfferedRepair | None = None
    warnings: list[OfferedWarning] = Field(default=[], max_length=200)  # of the suggestion that the target is


class RowSave(RowDraft, AsRead):
    author: _Label | None = None
    confirm: bool = False


class PlacedDraft(RowDraft, AsRead):
    position: Index
    confirmed: bool = False


class RowDrafts(AsRead):
    rows: list[PlacedDraft] = Field(max_length=MAX_ROWS)
    author: _Label | None = None


class Comment(Reply):
    text: str
    author: str | None
    date: Timestamp | None


class Review(Reply):
    decision: Decision | None = Field(description="Null again once the target has changed.")
    reviewer: str | None
    comments: list[Comment]
    translated: Segment | None = Field(description="The target as its translator left it, if it has changed.")
    translator: str | None
    diff: list[DiffRun] = Field(description="From that to the present target.")


class Row(Reply):
    id: int = Field(description="Stays while the source does, wherever the row moves.")
    position: int  # from 0
    source: Segment
    target: Segment
    state: RowState
    locked: bool
    key: str
    note: str
    limits: list[str] = Field(default=[])  # on the size of its target, in words: "At most 20 characters"
    words: int
    version: int
    author: str | None
    score: int | None
    origin: RowOrigin | None
    warnings: list[SuggestionWarning] = Field(default=[])  # of a suggestion that is still as it was made
    review: Review | None = None


class Finding(Reply):
    model_config = ConfigDict(frozen=True)

    position: int
    code: Check
    message: str


class Findings(Reply):
    findings: list[Finding]


class Rows(Reply):
    revision: int
    restored: str | None
    layout: int = Field(description="Another one means that rows have moved: read them all again.")
    progress: DocumentProgress
    rows: list[Row]


class SavedRows(Rows, Findings):
    """Rows after a save, the saved one first. Others may have saved too: `revision` is not for `since`."""

    differing: list[int]  # after a confirm, the positions of confirmed repetitions with another target


class RowCut(AsRead):
    version: Index
    author: _Label | None = None


class RowSplit(RowCut):
    at: Index
    target_at: Index | None = None


class NewSource(Query):
    encoding: Name | None = None
    decoder: Decoder | None = None
    dry_run: bool = False


class SourceDifference(Reply):
    change: Literal["changed", "new", "removed"]
    position: int | None
    source: Segment | None
    former_source: Segment | None
    former_target: Segment | None


class SourceUpdate(Reply):
    unchanged: Count
    changed: Count
    new: Count
    removed: Count
    repaired: int
    differences: list[SourceDifference]
    notes: list[Advice]


class RowReview(Message):
    version: Index
    decision: Decision | None = None
    target: Segment | None = None
    comment: str = Field(default="", max_length=2_000)
    author: _Label | None = None


class ReviserExport(Query):
    format: Literal["docx", "xliff"] = "docx"


class ReviserImport(Query):
    approve: bool = False
    author: _Label | None = None


class Misfit(Reply):
    """Work of a reviser's that was not taken."""

    segment: int  # its number in the reviser's file
    reason: str
    target: str
    comments: list[str]


class Revised(Reply):
    corrected: int
    approved: int
    rejected: int
    comments: int
    misfits: list[Misfit]


class NewAlignment(Query, PairMessage):
    model_config = ConfigDict(strict=False)

    memory: Name
    encoding: Name | None = None


class AlignmentImport(Query, PairMessage):
    model_config = ConfigDict(strict=False)

    memory: Name


class SentencePair(Reply):
    """Sentences that translate each other. With one side empty, a sentence that has no counterpart."""

    source: list[Segment]
    target: list[Segment]
    chance: Probability
    sure: bool


class Alignment(Reply):
    files: list[str]
    pairs: list[SentencePair]


class CorrectedPair(Message):
    source: list[Segment]
    target: list[Segment]
    chance: Probability = 0
    sure: bool


class CorrectedAlignment(Message):
    files: list[_Label] = Field(min_length=2, max_length=2)
    pairs: list[CorrectedPair] = Field(max_length=MAX_ROWS)


class Demo(LanguagePair):
    memory: str
    segments: list[Segment]


class LoadedDemo(Demo):
    document: int


# Analysis, pre-translation and savings.


SavingsVerdict = Literal["helped", "did_not_help", "too_few"]


class AnalysisOptions(Message):
    floor: int = Field(default=LOWEST_FUZZY, ge=LOWEST_FUZZY, le=100, alias="min")
    weights: dict[Band, Annotated[float, Field(ge=0, le=100)]] = Field(default={})  # percentages


class PretranslationOptions(Message):
    floor: int = Field(default=USUAL_FLOOR, ge=0, le=100, alias="min")
    decoder: Decoder | None = None
    machine: bool = False


class AnalysisBand(Count):
    band: Band
    weight: float
    weighted_words: float


class Analysis(Count):
    weighted_words: float
    bands: list[AnalysisBand]
    locked: Count
    min: int
    memories: list[str] = Field(description="those that were searched: one that has been deleted is not")
    notes: list[str]


class PretranslationSummary(Reply):
    """Every segment is in just one of the counts that follow `segments`."""

    segments: int
    exact: int
    exact_to_review: int  # ambiguous, or with a finding, and so left as drafts
    repaired: int
    copied: int
    machine: int
    unmatched: int
    kept: int  # had a translation already
    locked: int
    notes: list[Advice]


class PassedOver(Reply):
    """A file of a job that is in no document."""

    name: str
    reason: Advice
    unreadable: bool = Field(description="whether it is in a document's format, and could not be read")


class ProjectFile(Reply):
    name: str  # its path within the project
    document: int | None  # null for a file that is not stored


class ProjectUpload(DocumentUpload):
    name: _Label | None = None


class JobLanguages(Reply):
    sources: list[str]
    targets: list[str]


class Project(LanguagePair):
    id: int
    name: str
    memories: list[str]
    glossaries: list[str]
    writable: bool
    progress: DocumentProgress
    changed: datetime
    documents: list[Document]
    passed_over: list[PassedOver]

    @classmethod
    def of_documents(cls, project: object, documents: list[Document]) -> Self:
        progress = {
            status: Count(
                segments=sum(getattr(one.progress, status).segments for one in documents),
                words=sum(getattr(one.progress, status).words for one in documents),
            )
            for status in DocumentProgress.model_fields
        }
        changed = max(one.changed for one in documents)
        return cls.of(project, documents[0], documents=documents, progress=progress, changed=changed)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.label}, project {self.id})"


class ProjectList(Reply):
    projects: list[Project]


class FileFindings(ProjectFile, Findings):
    pass


class ProjectFindings(Reply):
    files: list[FileFindings]


class FileAnalysis(Count, ProjectFile):
    weighted_words: float
    bands: list[AnalysisBand]
    locked: Count


class ProjectAnalysis(Analysis):
    files: list[FileAnalysis]
    passed_over: list[PassedOver]


class FileSummary(PretranslationSummary, ProjectFile):
    pass


class ProjectPretranslation(PretranslationSummary):
    files: list[FileSummary]
    passed_over: list[PassedOver]


class SavingsQuery(Query):
    document: Index | None = None
    memory: Name | None = None


class Saving(Reply):
    segments: int  # that were confirmed after a repair was offered
    accepted: int  # confirmed just as repaired
    closer: int  # to the repair than to the raw match
    further: int
    characters: int
    repair_distance: int
    match_distance: int


class BandSaving(Saving):
    band: Band


class DaySaving(Saving):
    day: date


class Savings(Saving):
    verdict: SavingsVerdict
    message: str
    bands: list[BandSaving]
    days: list[DaySaving]


# Models, training and evaluation.


MAX_SAMPLE = 1000
TrainingState = Literal["running", "stopping", "stopped", "interrupted", "failed", "finished", "retired"]
Period = Literal["year", "quarter", "month"]


class Figures(Reply):
    bleu: float
    chrf: float


class ModelStatus(LanguagePair):
    model: str | None
    method: str | None
    state: str = Field(description="idle, loading, ready, unavailable, or retired: a memory of its is gone")
    message: Advice
    own: bool = Field(description="whether it is the user's own, and not shipped")
    memories: list[str] = Field(description="a request must name them all; none if it serves the whole pair")
    learnt_from: list[str] = Field(description="those of its memories that the caller may read")


class UsedPair(LanguagePair):
    memories: list[str]
    opus_mt: str | None = Field(default=None, description="the model that `POST /models` would download")


class ModelList(Reply):
    models: list[ModelStatus] = Field(
        description="one for each whole pair, then those of particular memories"
    )
    used: list[UsedPair] = Field(description="the pairs of the caller's memories, without their regions")


class NewModel(PairMessage):
    pass


class AddedModel(LanguagePair):
    model: str


class ModelRemoval(Query, PairMessage):
    memory: list[Name] = Field(default=[], description="only the model that learnt from just these")
    untrained: bool = Field(
        default=False, strict=False, description="only the model that learnt from no memory"
    )


class ModelSharing(PairMessage):
    memories: list[Name] = Field(min_length=1, description="all those that the model learnt from")
    whole_pair: bool


class NewTraining(PairMessage):
    memories: _Memories
    steps: int | None = Field(default=None, ge=1, le=100_000)


class Promotion(Query):
    whole_pair: bool = Field(default=False, description="also serve requests that do not name its memories")


class Point(Reply):
    step: int
    value: float


class TrainingVerdict(Reply):
    units: int
    new: Figures
    rival: Figures
    raw_match: Figures
    rival_name: str
    better: bool = Field(description="than the rival, in both BLEU and chrF")
    rival_in_use: bool
    promoted: bool = Field(description="whether this job's model is in use now")


class Training(LanguagePair):
    id: int
    memories: list[str]
    started: datetime
    state: TrainingState
    activity: str
    step: int
    steps: int | None
    seconds: float
    loss: list[Point]
    bleu: list[Point]
    raw_bleu: float | None
    verdict: TrainingVerdict | None
    error: Advice

    @property
    def alive(self) -> bool:
        return self.state in ("running", "stopping")


class Trainings(Reply):
    trainings: list[Training]


class NewEvaluation(PairMessage):
    memory: Name
    decoders: list[Decoder] = Field(default=[], max_length=3)
    sample: int | None = Field(
        default=None, ge=1, le=MAX_SAMPLE, description="of the memory, or of each period"
    )
    period: Period | None = None
    by: list[Literal["band", "direction", "origlang"]] = Field(default=[], max_length=3)
    without_match: bool = False


class ReportTable(Reply):
    title: str
    columns: list[str]
    rows: list[list[str]]
    labels: int = Field(description="how many of the first columns are words and not numbers")
    note: str


class Evaluation(Reply):
    title: str
    verdict: str = Field(description="better, worse or inconclusive: the first decoder against the raw match")
    findings: list[str]
    warnings: list[str]
    method: list[str]
    scores: list[dict[str, Any]] = Field(description="as `retouche evaluate --json` prints them")
    tables: list[ReportTable]
    html: str = Field(description="the whole report with its plots, as one page that needs nothing else")


# Keys and their CAT profiles.


Right = Literal["read", "write"]
ResourceKind = Literal["memory", "glossary"]


class Grant(Reply):
    holding: ResourceKind
    name: str
    right: Right


class Identity(Reply):
    name: str | None
    admin: bool
    grants: list[Grant]

    def may_write(self, kind: ResourceKind, name: str) -> bool:
        return self.admin or Grant(holding=kind, name=name, right="write") in self.grants


class KeyQuery(Query):
    key_name: Name | None = None


class NewCatProfile(Message):
    memories: _Names
    glossaries: _Names = Field(default=[])
    write_to: Name | None = None
    machine: bool = False


class CatProfile(Reply):
    memories: list[str]
    glossaries: list[str]
    write_to: str | None
    machine: bool
