"""The rule for glossary terms: where one term has taken another's place, so does its target."""

import re
from collections.abc import Iterator, Sequence

from backend.repair.rules.amounts import AGREEMENT
from backend.repair.rules.pieces import Edit, Piece
from backend.repair.rules.revision import Revision, between
from tm_store.text.language_records import Language
from tm_store.text.number_words import cased_like
from tm_store.text.term_matching import Term


def repair_terms(revision: Revision, terms: Sequence[Term]) -> None:
    terms = [term for term in terms if term.source.strip() and not term.forbidden]
    if not (terms and revision.hunks):
        return
    olds, news = [*_found(terms, revision.old, revision.olds)], [*_found(terms, revision.new, revision.news)]
    for hunk in revision.hunks:
        # A term may have grown at its edge, "valve" into "safety valve", where the other side has no piece.
        was = [each for each in olds if _meets(each[2], hunk.old)]
        now = [each for each in news if _meets(each[2], hunk.new)]
        if was and now and not revision.is_settled(*was[0][1]):
            _replace(revision, [term for term, span, _ in was if span == was[0][1]], was[0][1], *now[0][:2])


def _found(
    terms: Sequence[Term], text: str, pieces: Sequence[Piece]
) -> Iterator[tuple[Term, tuple[int, int], range]]:
    """Each term of a source, the longest first, with its offsets and its pieces."""
    for term in sorted(terms, key=lambda term: -len(term.source)):
        yield from ((term, span, between(pieces, *span)) for span in term.source_spans(text))


def _meets(term: range, hunk: range) -> bool:
    return (
        term.start <= hunk.start <= term.stop
        if not hunk
        else term.start < hunk.stop and hunk.start < term.stop
    )


def _replace(
    revision: Revision, synonyms: Sequence[Term], old: tuple[int, int], term: Term, new: tuple[int, int]
) -> None:
    words, language = revision.new[slice(*new)], revision.pair.target
    places = [(each, span) for each in synonyms for span in each.target_spans(revision.target, language)]
    if len(places) != 1 or len(synonyms[0].source_spans(revision.old)) != 1 or term in synonyms:
        return
    (was, (start, end)), record = places[0], Language.of(language)
    shown, text = revision.target[start:end], term.target
    if shown[0].isupper() != was.target[0].isupper() or shown.isupper() != was.target.isupper():
        text = cased_like(text, shown) if shown[0].isupper() else text[0].lower() + text[1:]
    is_inflected = shown.casefold() != was.target.casefold()
    has_article = re.search(rf"(?i)\b(?:{record.determiners or '(?!)'})\s?$", revision.target[:start][-8:])
    has_gender = not (record.east_asian or language.startswith("en"))
    doubt = (
        AGREEMENT.format(text)
        if is_inflected or (has_gender and (has_article or not record.determiners))
        else ""
    )
    revision.settle([Edit(*old, words)], [Edit(start, end, text)], doubt)
