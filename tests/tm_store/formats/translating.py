"""Opening, translating and writing back a document, as the tests of several formats do."""

from dataclasses import replace

from tm_store.formats.base import OpenOptions
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment


def into(language, source="en"):
    return OpenOptions(Pair(source, language))


FRENCH = into("fr")


def translate(rows, *targets, state="confirmed"):
    """None leaves a row as it is, and so does running out of targets."""
    segments = [Segment.of(target) if isinstance(target, str) else target for target in targets]
    done = [
        r if s is None else replace(r, target=s, state=state) for r, s in zip(rows, segments, strict=False)
    ]
    return [*done, *rows[len(done) :]]


def shouted(segment):
    """A translation that keeps every code in its place."""
    return Segment(tuple(part.upper() if isinstance(part, str) else part for part in segment.parts))


def saver(path):
    """A function that puts text or bytes in this file, and gives its path."""

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
