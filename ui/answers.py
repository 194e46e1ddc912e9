"""The parts of the backend's answers that the pages read."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field


class Done(BaseModel):
    message: str = ""


class Grant(BaseModel):
    holding: str
    name: str
    right: str


class Identity(BaseModel):
    name: str | None
    admin: bool
    grants: list[Grant]

    def may_write(self, holding: str, name: str) -> bool:
        return self.admin or Grant(holding=holding, name=name, right="write") in self.grants


class Pair(BaseModel):
    source_language: str = Field(alias="from")
    target_language: str = Field(alias="to")

    @property
    def languages(self) -> dict[str, str]:
        """As a request names them."""
        return {"from": self.source_language, "to": self.target_language}

    @property
    def label(self) -> str:
        return f"{self.source_language} → {self.target_language}"


class Holding(BaseModel):
    """A memory or a glossary."""

    name: str
    pairs: list[Pair]
    size: int = Field(validation_alias=AliasChoices("units", "terms"))


class Holdings(BaseModel):
    holdings: list[Holding] = Field(validation_alias=AliasChoices("memories", "glossaries"))


class Code(BaseModel, frozen=True):
    code: str
    kind: Literal["open", "close", "standalone"]
    native: str


Segment = str | list[str | Code]


class Version(Pair):
    source: Segment
    target: Segment
    author: str | None
    created: datetime | None
    changed: datetime | None


class Unit(Version):
    id: int
    revision: int


class Units(BaseModel):
    units: list[Unit]
    next: int | None


class Change(BaseModel):
    id: int
    unit: int
    action: str
    author: str | None
    date: datetime | None
    before: Version | None
    after: Version | None


class History(BaseModel):
    changes: list[Change]


class Remark(BaseModel):
    file: str = ""
    line: int = 0
    reason: str
    skipped: bool = True


class Counts(BaseModel):
    added: int
    duplicates: int
    skipped: int


class Imported(Counts):
    reasons: dict[str, int]
    notes: dict[str, int]
    remarks: list[Remark]
    passed_over: list[Remark] = []


class Import(Counts):
    id: int
    files: list[str]
    author: str | None
    date: datetime
    undone: datetime | None


class Imports(BaseModel):
    imports: list[Import]


class Undoing(BaseModel):
    removed: int
    message: str


class Term(Pair):
    id: int
    source: str
    target: str
    forbidden: bool
    note: str
    revision: int

    @property
    def wording(self) -> dict[str, Any]:
        """What an edit replaces."""
        return self.model_dump(include={"source", "target", "note", "forbidden"})


class Terms(BaseModel):
    terms: list[Term]
    next: int | None


class Document(Pair):
    id: int
    name: str
    memories: list[str]
    writable: bool

    @property
    def title(self) -> str:
        """Two documents may share a name, and a select box tells its options apart by their text."""
        return f"{self.name} ({self.label}, no. {self.id})"


class Documents(BaseModel):
    documents: list[Document]


class Count(BaseModel):
    segments: int
    words: int


class Band(Count):
    band: str
    weight: float


class Analysis(Count):
    bands: list[Band]
    locked: Count
    memories: list[str] = []
    notes: list[str] = []


class Pretranslated(BaseModel):
    exact: int
    exact_to_review: int
    repaired: int
    copied: int
    machine: int
    unmatched: int
    kept: int
    locked: int
    notes: list[str]


class Saving(BaseModel):
    segments: int
    accepted: int
    closer: int
    further: int
    repair_distance: int
    match_distance: int


class BandSaving(Saving):
    band: str


class DaySaving(Saving):
    day: date


class Savings(Saving):
    verdict: Literal["helped", "did_not_help", "too_few"]
    message: str
    bands: list[BandSaving]
    days: list[DaySaving]


class Served(Pair):
    model: str | None
    method: str | None
    state: str
    message: str
    own: bool
    memories: list[str]
    learnt_from: list[str]


class UsedPair(Pair):
    memories: list[str]


class Models(BaseModel):
    models: list[Served]
    used: list[UsedPair]


class Point(BaseModel):
    step: int
    value: float


class Figures(BaseModel):
    bleu: float
    chrf: float


class Verdict(BaseModel):
    units: int
    new: Figures
    rival: Figures
    raw_match: Figures
    rival_name: str
    better: bool
    rival_in_use: bool
    promoted: bool


class Training(Pair):
    id: int
    memories: list[str]
    started: datetime
    state: str
    activity: str
    step: int
    steps: int | None
    seconds: float
    loss: list[Point]
    bleu: list[Point]
    raw_bleu: float | None
    verdict: Verdict | None
    error: str

    @property
    def alive(self) -> bool:
        return self.state in ("running", "stopping")


class Trainings(BaseModel):
    trainings: list[Training]


class ReportTable(BaseModel):
    title: str
    columns: list[str]
    rows: list[list[str]]
    labels: int
    note: str


class Evaluation(BaseModel):
    title: str
    verdict: str
    findings: list[str]
    warnings: list[str]
    method: list[str]
    scores: list[dict[str, Any]]
    tables: list[ReportTable]
    html: str
