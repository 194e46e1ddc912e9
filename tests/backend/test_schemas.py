"""The schemas that the server, the command line and the pages share."""

from datetime import UTC, datetime

import pytest

from backend import schemas
from tm_store.db import keys, records
from tm_store.documents import document, savings
from tm_store.formats import base
from tm_store.memory import history, store
from tm_store.search import concordance
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import Match, Unit

REPEATED = {
    "ChangeAction": history.Action,
    "MAX_ID": records.MAX_ID,
    "MAX_PAGE_UNITS": store.MAX_PAGE_UNITS,
    "MAX_ROWS": base.MAX_ROWS,
    "Quoting": base.Quoting,
    "ResourceKind": keys.ResourceKind,
    "Right": keys.Right,
    "RowOrigin": document.Origin,
    "RowState": base.State,
    "SavingsVerdict": savings.Verdict,
    "SearchSide": concordance.Side,
}
UNIT = Unit(
    7,
    "m",
    Pair("en", "fr"),
    Segment(("Stop", Code("1", "standalone", "<br/>"))),
    Segment.of("Arrêt"),
    created=datetime(2020, 1, 2, 3, 4, 5, 6, UTC),
)


@pytest.mark.parametrize("name", REPEATED)
def test_the_api_has_the_stores_words_and_limits(name):
    assert getattr(schemas, name) == REPEATED[name]


def test_a_reply_is_read_from_the_records_that_hold_its_fields():
    assert schemas.Match.of(Match(UNIT, 0.75, 74, ("codes",)), UNIT, author="Zoé").to_json() == {
        "id": 7,
        "source": ["Stop", {"code": "1", "kind": "standalone", "native": "<br/>"}],
        "target": "Arrêt",
        "similarity": 0.75,
        "score": 74,
        "penalties": ["codes"],
        "memory": "m",
        "reversed": False,
        "author": "Zoé",
        "created": "2020-01-02T03:04:05+00:00",
        "changed": None,
    }


def test_a_page_reads_back_what_the_server_wrote():
    read = schemas.Unit.model_validate_json(schemas.Unit.of(UNIT).model_dump_json())
    assert (read.languages, read.source, read.target) == (
        {"from": "en", "to": "fr"},
        UNIT.source,
        UNIT.target,
    )


def test_advice_is_reworded_only_by_a_writer_that_asks():
    skipped = schemas.SkippedFile(file="a.po", reason="Give --from.")
    assert skipped.to_json() == {"file": "a.po", "reason": "Give --from."}
    assert skipped.model_dump(context=str.upper) == {"file": "a.po", "reason": "GIVE --FROM."}
