"""How far a translation has got, in the words of the standard and of each tool."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tm_store.formats.base import Provenance, Stage, State
from tm_store.formats.review import Decision
from tm_store.formats.xmlspans import Element, Splice
from tm_store.text.unit import EXACT_SCORE

TRADOS = "http://sdl.com/FileTypes/SdlXliff/1.0"
MEMOQ = "MQXliff"
PHRASE = "http://www.memsource.com/mxlf/2.0"
#: XLIFF 1.2 has one state for all the segments of a unit. One that differs from it gets this attribute.
OWN_STATE = "retouche:state"
#: XLIFF 2's notes have no author.
OWN_AUTHOR = "retouche:author"
OWN_NAMESPACE = "urn:retouche:xliff"

_SUBSTATES: Mapping[Stage, str] = {"draft": "retouche:draft", "rejected": "retouche:rejected"}
_NEW = ("new", "needs-translation", "initial")
_APPROVED = ("reviewed", "signed-off", "final")
_UNACCEPTED = ("rejected-", "mt-suggestion", "tm-suggestion")
_UNREVIEWED = (*_UNACCEPTED, "fuzzy-match", "leveraged-mt", "x-fuzzy")

#: From the least finished to the most.
VERSION_1: Mapping[Stage, str] = {
    "rejected": "needs-review-translation",
    "draft": "needs-review-translation",
    "empty": "needs-translation",
    "confirmed": "translated",
    "approved": "signed-off",
}
REJECTED_QUALIFIER = "rejected-inaccurate"  # The standard has no rejection without a reason.


class Verdict(NamedTuple):
    """What the file says of a target, and in which words. A "new" one may only be a copy of the source."""

    stage: Literal["new", "draft", "confirmed"]
    words: str = ""
    decision: Decision | None = None

    def state(self, blank: bool, copied: bool) -> State:
        if self.stage == "new":
            return "empty" if blank or copied else "draft"
        return "empty" if blank else self.stage


#: Of a target that has no state, and of one such that turns out to be only a copy of its source.
UNSTATED = Verdict("confirmed", "no state")
COPIED = Verdict("new", "a copy")


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool's own vocabulary, which outranks the standard's."""

    name: str
    written: Mapping[State, str | None]
    confirmed: tuple[str, ...]
    new: tuple[str, ...]
    # If it has words for them. The first is the one that is written.
    approved: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()

    def word_for(self, stage: Stage) -> str | None:
        if stage == "approved":
            return next(iter(self.approved), self.written["confirmed"])
        if stage == "rejected":
            return next(iter(self.rejected), self.written["draft"])
        return self.written[stage]


_TRADOS = Tool(
    "Trados",
    {"empty": None, "draft": "Draft", "confirmed": "Translated"},
    ("Translated",),
    ("", "Unspecified"),
    ("ApprovedTranslation", "ApprovedSignOff"),
    ("RejectedTranslation", "RejectedSignOff"),
)
_MEMOQ = Tool(
    "memoQ",
    {"empty": "NotStarted", "draft": "PartiallyEdited", "confirmed": "ManuallyConfirmed"},
    ("ManuallyConfirmed",),
    ("NotStarted",),
    ("Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread"),
    ("Rejected",),
)
# Phrase's value is the step of the workflow at which the segment was confirmed.
_PHRASE = Tool(
    "Phrase", {"empty": "0", "draft": "0", "confirmed": "1"}, (*map(str, range(1, 16)), "true"), ()
)
_WORLDSERVER = Tool(
    "WorldServer", {"empty": "pending", "draft": "pending", "confirmed": "finished"}, ("finished",), ()
)
_TRADOS_ORIGINS = {"memory": "tm", "machine": "mt", "repetition": "auto-propagated"}
_MEMOQ_DRAFTS = {"memory": "PreTranslated", "machine": "MachineTranslated", "repetition": "PreTranslated"}


@dataclass(frozen=True, slots=True, eq=False)
class Status:
    """The attribute in which a tool keeps the state of a segment."""

    tool: Tool
    element: Element
    attribute: str
    locked: bool

    def verdict(self) -> Verdict | None:
        value = self.element.get(self.attribute)
        if value in self.tool.confirmed:
            return Verdict("confirmed")
        if value in self.tool.approved:
            return Verdict("confirmed", decision="approved")
        if value in self.tool.new:
            return Verdict("new", f"not translated, in {self.tool.name}")
        words = "unconfirmed" if self.tool is _PHRASE else value
        decision: Decision | None = "rejected" if value in self.tool.rejected else None
        return Verdict("draft", f"{words}, in {self.tool.name}", decision) if value else None

    def splices(self, state: Stage, retyped: bool, provenance: Provenance | None) -> Iterator[Splice]:
        """`provenance` is that of a new target, if nobody typed it."""
        value = self.tool.word_for(state)
        if self.tool is _PHRASE and state in ("confirmed", "approved"):
            level = self.element.inherited(self.attribute.replace(":confirmed", ":level"))
            value = level if level in _PHRASE.confirmed else value
        attributes = {self.attribute: value}
        if self.tool is _TRADOS and retyped:
            attributes |= _trados_origin(state, provenance)
        elif self.tool is _MEMOQ and provenance:
            percent = self.attribute.replace(":status", ":percent")
            attributes[percent] = str(provenance.score) if provenance.score else None
            if state == "draft":
                attributes[self.attribute] = _MEMOQ_DRAFTS[provenance.origin]
        yield from (self.element.with_attribute(name, value) for name, value in attributes.items())


def _trados_origin(state: Stage, provenance: Provenance | None) -> dict[str, str | None]:
    """What Trados says of where a target came from. What it said of the old text is no longer true."""
    typed = None if state == "empty" else "interactive"
    score = (provenance and provenance.score) or 0
    return {
        "origin": _TRADOS_ORIGINS[provenance.origin] if provenance else typed,
        "origin-system": "Retouche" if provenance else None,
        "percent": str(min(score, EXACT_SCORE)) if score else None,
        "text-match": "SourceAndTarget" if score > EXACT_SCORE else None,  # its context match
        "struct-match": None,
    }


def trados_status(seg: Element) -> Status:
    return Status(_TRADOS, seg, "conf", seg.get("locked") in ("true", "1"))


def unit_status(unit: Element, memoq: str | None, phrase: str | None) -> Status | None:
    """Given the prefixes that the file has for these tools."""
    if memoq:
        return Status(_MEMOQ, unit, f"{memoq}status", unit.get(f"{memoq}locked") in ("locked", "true"))
    if phrase:
        return Status(_PHRASE, unit, f"{phrase}confirmed", unit.get(f"{phrase}locked") == "true")
    if (metadata := unit.find("segment-metadata")) and (status := metadata.find("status")):
        return Status(_WORLDSERVER, status, "translation_status", status.get("lock_status") == "locked")
    return None


def named_verdict(state: str) -> Verdict | None:
    if state == "translated" or state in _APPROVED:
        return Verdict("confirmed", decision="approved" if state in _APPROVED else None)
    if state in _NEW:
        return Verdict("new", state)
    unfinished = any(word in state for word in ("needs-", "draft", "fuzzy", "rejected", "machine"))
    return Verdict("draft", state, "rejected" if "rejected" in state else None) if unfinished else None


def unit_verdict(unit: Element, target: Element | None) -> Verdict:
    """In XLIFF 1. A target of which nothing is said counts as a translation, unless it is a copy."""
    if target is None:
        return Verdict("confirmed")
    state, qualifier = target.get("state"), target.get("state-qualifier")
    if unit.get("approved") == "yes":
        # Beside a lesser state, it is how gettext's tools say "not fuzzy".
        return Verdict("confirmed", decision="approved" if state in ("", *_APPROVED) else None)
    verdict = named_verdict(state)
    rejected = qualifier.startswith("rejected-")
    if rejected and verdict and verdict.stage == "draft":
        return verdict._replace(decision="rejected")
    # Beside "translated", a qualifier such as "fuzzy-match" only says what the translator started from.
    doubts = _UNACCEPTED if state == "translated" else () if verdict else _UNREVIEWED
    if qualifier.startswith(doubts):
        return Verdict("draft", qualifier, "rejected" if rejected else None)
    return verdict or (Verdict("draft", "not approved") if unit.get("approved") else UNSTATED)


def segment_verdict(segment: Element) -> Verdict:
    """In XLIFF 2, which has no state between "initial" and "translated"."""
    verdict = named_verdict(segment.get("state")) or UNSTATED
    if verdict.stage == "new" and segment.get("subState") == _SUBSTATES["draft"]:
        return Verdict("draft", "a draft")
    if verdict.stage == "new" and segment.get("subState") == _SUBSTATES["rejected"]:
        return Verdict("draft", "rejected", "rejected")
    return verdict


def segment_attributes(state: Stage) -> dict[str, str | None]:
    return {
        "state": {"confirmed": "translated", "approved": "reviewed"}.get(state, "initial"),
        "subState": _SUBSTATES.get(state),
    }


def own_verdict(mark: Element, of_unit: Verdict) -> Verdict:
    """Of one segment in XLIFF 1. A tool that has finished the unit since knew nothing of `OWN_STATE`."""
    own = named_verdict(mark.get(OWN_STATE))
    return own if own and (of_unit.stage != "confirmed" or own.decision == "approved") else of_unit


def own_attributes(state: Stage | None) -> dict[str, str | None]:
    return {
        "xmlns:retouche": OWN_NAMESPACE if state else None,
        OWN_STATE: VERSION_1[state] if state else None,
    }
