"""What an import tells the user."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tm_store.formats.base import ImportIssue
from tm_store.text.languages import Pair

#: Lines listed for each reason. All are counted.
MAX_LISTED = 20


@dataclass
class ImportReport:
    """What an import did.

    `reasons` counts the skipped units, and `notes` what was mended or assumed; `issues` says where.
    """

    added: int = 0
    duplicates: int = 0
    skipped: int = 0
    pairs: set[Pair] = field(default_factory=set)
    reasons: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    issues: list[tuple[Path, ImportIssue]] = field(default_factory=list)
    id: int = 0  # in the list of imports
    files: list[Path] = field(default_factory=list)
    passed_over: list[tuple[Path, str]] = field(default_factory=list)  # each with the reason

    def record(self, path: Path, issue: ImportIssue) -> None:
        counts = self.reasons if issue.skipped else self.notes
        counts[issue.reason] += 1
        self.skipped += issue.skipped
        if counts[issue.reason] <= MAX_LISTED:
            self.issues.append((path, issue))

    def include(self, path: Path, other: "ImportReport") -> None:
        """Take in what was recorded of one file."""
        self.files.append(path)
        counted = self.reasons + self.notes
        for _, issue in other.issues:
            counted[issue.reason] += 1
            if counted[issue.reason] <= MAX_LISTED:
                self.issues.append((path, issue))
        self.skipped += other.skipped
        self.reasons += other.reasons
        self.notes += other.notes

    def lines(self) -> Iterator[str]:
        """What was skipped, mended, assumed or passed over, in words."""
        for path, issue in self.issues:
            yield f"{path}, line {issue.line}: {'Skipped. ' * issue.skipped}{issue.reason}"
        for reason, count in (self.reasons + self.notes).items():
            if count > MAX_LISTED:
                yield f"And {count - MAX_LISTED:,} more: {reason}"
        for path, reason in self.passed_over[-MAX_LISTED:]:
            yield f"Passed over {path}: {reason}"
        if len(self.passed_over) > MAX_LISTED:
            yield f"Passed over {counted(len(self.passed_over) - MAX_LISTED, 'more file')}."

    def to_wire(self, name: Callable[[str], str] = str) -> dict[str, object]:
        """`name` rewrites whatever may hold a path."""
        return {
            "id": self.id,
            "added": self.added,
            "duplicates": self.duplicates,
            "skipped": self.skipped,
            "pairs": [{"from": pair.source, "to": pair.target} for pair in sorted(self.pairs)],
            "reasons": dict(self.reasons),
            "notes": dict(self.notes),
            "remarks": [
                {
                    "file": name(str(path)),
                    "line": issue.line,
                    "reason": issue.reason,
                    "skipped": issue.skipped,
                }
                for path, issue in self.issues
            ],
            "passed_over": [
                {"file": name(str(path)), "reason": name(reason)} for path, reason in self.passed_over
            ],
        }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
