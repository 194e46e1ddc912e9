"""Proposes a memory's terms: the phrases that recur in its sources, and that it translates one way."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from tm_store.alignment.lexicon import Lexicon
from tm_store.alignment.words import Words, is_code, words_of
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair
from tm_store.text.term_matching import Term
from tm_store.text.tokens import is_unspaced
from tm_store.text.unit import Unit

LEAST_UNITS = 3  # that have a term
_LONGEST, _LONGEST_UNSPACED = 4, 6  # words of a term; characters, in a script with no spaces
_AGREEMENT, _QUALITY = 0.5, 0.55  # of the commonest translation: its share, and how clearly it is aligned
_COMMON = 60  # In a language with no list of function words, they are the short ones among so many.
_TRIED = 8  # phrases for each term that is wanted
_HIRAGANA = re.compile("[\u3041-\u309f]")


class ProposedTerm(NamedTuple):
    source: str
    target: str
    units: int  # that have the source
    agreement: float  # the share of its translations that are this one
    example: Unit


def propose_terms(
    units: Sequence[Unit], lexicon: Lexicon, pair: Pair, limit: int, is_known: Callable[[str], bool]
) -> list[ProposedTerm]:
    """The likeliest terms first. A phrase that `is_known`, or is a form of an earlier one, is left out."""
    sources = [words_of(unit.source) for unit in units]
    is_empty = _function_words(pair.source, sources)
    is_empty_target = _function_words(pair.target, [words_of(unit.target) for unit in units[:2000]])
    by_id, proposed = {unit.id: unit for unit in units}, list[ProposedTerm]()
    for words, count in islice(_recurring(sources, is_empty), _TRIED * limit):
        source = "".join(words).strip()
        if any(_is_form(source, term.source, pair.source) for term in proposed) or is_known(source):
            continue
        for best in lexicon.fragments(words, [(0, len(words))]).get((0, len(words)), [])[:1]:
            target = "".join(_bare(best.words, is_empty_target)).strip()
            example = next(filter(None, map(by_id.get, best.units)), None)
            sure = best.share >= _AGREEMENT and best.quality >= _QUALITY and best.seen > 1
            if sure and example and target and target.casefold() != source.casefold():
                proposed.append(ProposedTerm(source, target, count, round(best.share, 2), example))
        if len(proposed) == limit:
            break
    return proposed


def _key(word: str) -> str:
    return word.strip().casefold().replace("’", "'")


def _function_words(language: str, texts: Sequence[Words]) -> Callable[[str], bool]:
    """A test for the words that part one term from the next. Signs, numbers and codes do too."""
    listed: Collection[str] = Language.of(language).function_words
    if not listed:
        common = Counter(_key(word) for words in texts for word in words).most_common(_COMMON)
        # Few of the commonest characters of Chinese are mere grammar.
        listed = {w for at, (w, _) in enumerate(common) if len(w) < 5 and (at < 12 or not is_unspaced(w[:1]))}

    def is_empty(word: str) -> bool:
        key = _key(word)
        return key in listed or not key[:1].isalpha() or is_code(word) or bool(_HIRAGANA.match(key))

    return is_empty


def _recurring(sources: Sequence[Words], is_empty: Callable[[str], bool]) -> Iterator[tuple[Words, int]]:
    """Phrases that often fill the whole space between function words, best first, and the units with each."""
    whole, having = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
    spellings: defaultdict[tuple[str, ...], Counter[tuple[str, ...]]] = defaultdict(Counter)
    runs = [[*_runs(words, is_empty)] for words in sources]
    for some in runs:
        for run, opens in some:
            if len(run) <= (_LONGEST_UNSPACED if is_unspaced(run[0][-1]) else _LONGEST):
                whole[key := tuple(map(_key, run))] += 1
                spellings[key][run] += not opens  # A sentence's first word has a capital whatever it is.
    for some in runs:
        keys = (tuple(map(_key, run)) for run, _ in some)
        inside = {
            k[at : at + n] for k in keys for at in range(len(k)) for n in range(1, _LONGEST_UNSPACED + 1)
        }
        having.update(inside & whole.keys())

    def termhood(key: tuple[str, ...]) -> float:
        letters = len("".join(key)) * (3 if is_unspaced(key[0][0]) else 1)
        return float(min(whole[key], having[key]) ** 0.6 * min(letters, 20) * min(len(key), 2)) * (
            letters > 3
        )

    for key in sorted((key for key in whole if having[key] >= LEAST_UNITS), key=termhood, reverse=True):
        if whole[key] > 1 and termhood(key):
            yield spellings[key].most_common(1)[0][0], having[key]


def _runs(words: Words, is_empty: Callable[[str], bool]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Each run of other words, and whether it opens the text. A hyphen does not end one."""

    def joins(at: int) -> bool:
        return words[at] == "-" and 0 < at < len(words) - 1 and words[at + 1][:1].isalpha()

    for empty, places in groupby(range(len(words)), lambda at: is_empty(words[at]) and not joins(at)):
        run = [*places]
        if not empty and not any(at < len(words) and joins(at) for at in (run[0], run[-1])):
            yield (" " + words[run[0]].lstrip(), *words[run[0] + 1 : run[-1] + 1]), run[0] == 0


def _bare(words: Words, is_empty: Callable[[str], bool]) -> Words:
    telling = [at for at, word in enumerate(words) if not is_empty(word)]
    return words[telling[0] : telling[-1] + 1] if telling else ()


def _is_form(one: str, other: str, language: str) -> bool:
    if one[:3].casefold() != other[:3].casefold() or len(one.split()) != len(other.split()):
        return False
    return any(Term("", source=a).applies(b, language) for a, b in ((one, other), (other, one)))
