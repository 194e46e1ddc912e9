"""Cases that are settled by comparing the two sources, with no need of the model."""

from collections import Counter

from nat_core.decoding.access_keys import rekeyed
from nat_core.decoding.job import Job
from nat_core.decoding.ledger import Key, Ledger
from nat_core.example import Symbol, Text, symbols

SHORTCUTS = ("numbers", "access_key")  # the stops of a job that took one


def take_shortcut(job: Job) -> bool:
    return carry_numbers(job) or carry_access_key(job)


def carry_access_key(job: Job) -> bool:
    """If the sources differ only in their access key, changes that in the draft, and no word can move."""
    example = job.example
    if job.steering or not example.matches:
        return False
    target = rekeyed(example.source, example.matches[0])
    if target is None or not match_is_harmless(job):
        return False
    job.draft.rewrite(job.led(target))
    job.stop = "access_key"
    return True


def carry_numbers(job: Job) -> bool:
    """If the sources differ only in numbers, changes those in the draft, and nothing else can move."""
    example = job.example
    if job.steering or not example.matches or not _codes_are_right(job):
        return False
    match = example.matches[0]
    if _without_numbers(match.source) != _without_numbers(example.source):
        return False
    old, new, rendered = (_numbers(text) for text in (match.source, example.source, match.target))
    changes: dict[Key, Symbol] = {was.key: now for was, now in zip(old, new, strict=True)}
    consistent = all(changes[was.key].key == now.key for was, now in zip(old, new, strict=True))
    changed = {key for key, now in changes.items() if key != now.key}
    if not (changed and consistent and changed <= {number.key for number in rendered}):
        return False
    tokens = job.draft.tokens
    for at, token in enumerate(tokens):
        if token.symbol and token.symbol.key in changed:
            now = changes[token.symbol.key]
            token_id = job.vocabulary.symbol_ids(now)[job.vocabulary.is_spaced(token.id)]
            tokens[at] = token._replace(id=token_id, text=token.space + now.text, symbol=now)
    job.draft.rewrite(tokens)
    job.stop = "numbers"
    return True


def match_is_harmless(job: Job) -> bool:
    """Whether the raw match has this source's codes and numbers, and nothing that only its own source had."""
    held = [token.symbol for token in job.draft.original if token.symbol]
    keys = {symbol.key for symbol in held}
    return (
        bool(job.draft.original)
        and _codes_are_right(job)
        and not any(map(job.allowance.is_stale, held))
        and all(number.key in keys for number in job.allowance.numbers)
    )


def _codes_are_right(job: Job) -> bool:
    codes = [token.symbol for token in job.draft.original if token.symbol and token.symbol.is_code]
    ledger = Ledger(job.allowance)
    for code in codes:
        if not ledger.allows_next(code):
            return False
        ledger.write(code)
    return Counter(code.key for code in codes) == Counter(code.key for code in job.allowance.codes)


def _numbers(text: Text) -> list[Symbol]:
    return [symbol for symbol in symbols(text) if symbol.kind == "number"]


def _without_numbers(text: Text) -> list[object]:
    return [p if isinstance(p, str) else None if p.kind == "number" else p.key for p in text]
