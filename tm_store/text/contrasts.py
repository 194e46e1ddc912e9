"""For the languages' records: small changes that alter a sentence's meaning. The lists are model-written."""

from collections.abc import Sequence
from typing import NamedTuple


class Contrasts(NamedTuple):
    """What the trainer makes its minimal pairs from. White space divides the items of each string."""

    #: Patterns for a negation, each with what is left without it. They are tried in turn.
    affirmations: Sequence[tuple[str, str]] = ()
    #: Modal verbs of one person and number that permit, oblige and advise, with slashes between them.
    modals: str = ""
    #: Words that exclude each other, with slashes between them.
    opposites: str = ""
    #: Nouns for those who act, and are acted on, in a contract, a law or a leaflet.
    parties: str = ""
    negative_prefixes: str = ""
    #: How a regular noun ends in the singular, and in the plural.
    plural_endings: Sequence[tuple[str, str]] = ()


NONE = Contrasts()

ENGLISH = Contrasts(
    affirmations=[
        (r"\bdoes(?: not|n['’]t) have\b", "has"),
        (r"\bdoes(?: not|n['’]t) (\w+[^aeiou\W])y\b", r"\1ies"),
        (r"\bdoes(?: not|n['’]t) (\w+(?:[sxzo]|[cs]h))\b", r"\1es"),
        (r"\bdoes(?: not|n['’]t) (\w+)", r"\1s"),
        (r"\bdo(?: not|n['’]t) ", ""),
        (r"\b(can)(?:not|['’]t)\b", r"\1"),
        (r"\b(is|are|was|were|has|have|could|should|must|would)n['’]t\b", r"\1"),
        (
            r"(?<!\bdo)(?<!\bdoes)(?<!\bdid)(?<!\bor)(?<!\bneed) not\b(?! only| yet| later| more| less)",
            "",
        ),
    ],
    modals="may/must/should may/shall/should can/must/should",
    opposites="""
        maximum/minimum more/less higher/lower high/low highest/lowest larger/smaller large/small long/short
        longer/shorter above/below before/after first/last next/previous earlier/later early/late old/new
        left/right top/bottom upper/lower horizontal/vertical inside/outside internal/external inner/outer
        increase/decrease/reduce increased/decreased/reduced increases/decreases/reduces open/close
        opened/closed opens/closes start/stop start/end enable/disable enabled/disabled add/remove
        added/removed adds/removes insert/delete show/hide shows/hides visible/hidden accept/reject/refuse
        accepted/rejected/refused include/exclude included/excluded including/excluding allowed/prohibited
        permitted/prohibited optional/mandatory/compulsory voluntary/compulsory import/export imports/exports
        imported/exported input/output read/write send/receive sent/received buy/sell purchase/sale
        profit/loss assets/liabilities credit/debit revenue/expenditure gross/net public/private
        positive/negative true/false full/empty hot/cold warm/cold wet/dry fast/slow light/heavy mild/severe
        acute/chronic common/rare always/never temporary/permanent provisional/definitive written/oral
        automatic/manual automatically/manually local/remote male/female men/women adults/children
        morning/evening daily/weekly/monthly/annual hour/day/week/month/year hours/days/weeks/months/years
        minutes/hours/seconds liver/kidney hepatic/renal north/south/east/west
    """,
    parties="""
        customer client supplier buyer purchaser seller vendor tenant landlord employer employee worker lender
        borrower creditor debtor contractor manufacturer producer importer exporter distributor operator
        carrier consumer applicant holder owner insurer bank investor issuer commission council parliament
        committee agency authority court minister doctor physician pharmacist nurse patient user
        administrator sender recipient server
    """,
    negative_prefixes="un in im ir il dis de non non-",
    plural_endings=[("", "s"), ("", "es"), ("y", "ies")],
)

FRENCH = Contrasts(
    affirmations=[
        (r"\bne pas ", ""),
        # After "pas de", the noun would need an article that depends on its gender.
        (
            r"\bn(?:e |['’])((?:[slmt]['’]|(?:se|l[ae]|les|lui|leur|y|en|[nv]ous) )*\w+) pas\b"
            r"(?! de\b| d['’]| encore| seulement| non\b)",
            r"\1",
        ),
    ],
    modals="peut/doit/devrait peuvent/doivent/devraient pouvez/devez/devriez pouvons/devons/devrions",
)

GERMAN = Contrasts(
    affirmations=[
        (r"\bk(ein(?:e[mnrs]?)?)\b", r"\1"),
        (r"\bkeine ", ""),  # before a plural
        (r"(?<!\bnoch)(?<!\boder)(?<!\bgar) nicht\b(?! nur| mehr| einmal|-)", ""),
        (r"^nicht (?!nur|mehr)", ""),
    ],
    modals="""
        darf/muss/sollte kann/muss/sollte dürfen/müssen/sollten können/müssen/sollten
        darfst/musst/solltest kannst/musst/solltest
    """,
)
