"""Segments, files and strategies that several test modules use."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment

EN_FR = Pair("en", "fr")

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)

# Weighted towards what file formats give a meaning to.
texts = st.text(
    st.sampled_from("\"'\t\n\r,;=-+@<&# \x07\x1baé") | st.characters(codec="utf-8", min_codepoint=1),
    max_size=8,
)
codes = st.builds(Code, st.sampled_from("abc"), st.sampled_from(["open", "close", "standalone"]), texts)
segments = st.lists(texts | codes, max_size=5).map(lambda parts: Segment(tuple(parts)))


def bold(before, inside, after="", id="1", native="b"):
    return Segment(
        (before, Code(id, "open", f"<{native}>"), inside, Code(id, "close", f"</{native}>"), after)
    )


def tu(source, target, attributes="", languages=("en", "fr")):
    variants = (
        f'<tuv xml:lang="{language}"><seg>{text}</seg></tuv>'
        for language, text in zip(languages, (source, target), strict=True)
    )
    return f"<tu {attributes}>{''.join(variants)}</tu>"


def tmx(*units, srclang="en", prologue='<?xml version="1.0" encoding="UTF-8"?>'):
    """A TMX file whose first unit is on line 3, with one unit a line."""
    header = f'<tmx version="1.4"><header srclang="{srclang}"/><body>'
    return "\n".join([prologue, header, *units, "</body></tmx>"])


def add_units(writer, entries):
    """Store the entries that are not duplicates, with their own dates and details."""
    for entry in entries:
        if writer.twin(entry) is None:
            writer.insert(entry)
