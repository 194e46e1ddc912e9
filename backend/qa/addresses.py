"""Whether a target has its source's e-mail and web addresses."""

import re
from collections.abc import Iterator

import regex

from backend.qa.markup import listed
from tm_store.text.languages import primary_subtag
from tm_store.text.literals import find_literals
from tm_store.text.tags import CODE_MARK

_SIGN = re.compile(r"@|://|www\.")
_NO_SCHEME = re.compile(r"(?<![\w/.@-])(?=www\.\w)")
_ADDRESS = re.compile(r"(?:https?|ftp)://(?P<web>.+)|[^\s`<]+@[^\s`]+\.[^\W\d]+")
# These touch an address with no space between.
_NEIGHBOURS = regex.compile(
    rf"[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}\p{{Hangul}}\p{{Thai}}\u3000-\u303f\uff00-\uff65«»“”„{CODE_MARK}]"
)


def address_faults(source: str, target: str, language: str) -> Iterator[str]:
    """Says which addresses are lost, added or changed. A link may lead to the site's page in `language`."""
    wanted, found = find_addresses(source), find_addresses(target)
    lacking, added = (
        [one[key] for key in one if key not in other] for one, other in ((wanted, found), (found, wanted))
    )
    if sites := {_site(address) for address in added if _is_in(address, language)} & {*map(_site, lacking)}:
        lacking, added = (
            [address for address in side if _site(address) not in sites] for side in (lacking, added)
        )
    if lacking and added:
        yield f"The source has {listed(lacking)}, but the target has {listed(added)}."
    elif lacking or added:
        yield f"The target {'lacks' if lacking else 'adds'} the address {listed(lacking or added)}."


def find_addresses(text: str) -> dict[str, str]:
    """Each address without its scheme, under a spelling that is the same for all its harmless variants."""
    if not _SIGN.search(text):
        return {}
    addresses = {}
    for literal in find_literals(_NO_SCHEME.sub("http://", _NEIGHBOURS.sub(" ", text))):
        if found := _ADDRESS.fullmatch(literal[0]):
            address = found["web"] or found[0]
            host, slash, path = address.rstrip("/").partition("/")
            addresses[host.lower() + slash + path] = address[:100]
    return addresses


def _is_in(address: str, language: str) -> bool:
    """Whether a web address names the language, as fr.example.org and example.org/fr-ca/ do."""
    return "@" not in address and primary_subtag(language) in re.split(r"[\W_]", address.lower())


def _site(address: str) -> str:
    """The name before the top-level domain, which may itself be the country's."""
    return ".".join(address.lower().partition("/")[0].split(".")[-2:-1])
