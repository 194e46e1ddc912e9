from datetime import UTC, datetime

import pytest

from tests.tm_store.samples import EN_FR
from tm_store.errors import StoreError
from tm_store.formats.base import ReadOptions, Record
from tm_store.formats.tables.wordfast import read_wordfast
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import Entry, Property

MEMORY = (
    "%20200101~000000\t%User ID,ZO,ZO Zoé\t%TU=00000001\t%EN-US\t%Wordfast TM v.546/00\t%FR-01\t%---\r\n"
    "20200102~030405\tZoé\t3\tEN-US\t&tA;\"R&'26;D\"&t9;&'26;tB;\tFR-01\t&tA;l&'92;&#339;il\t\tAcme\r\n"
    "xx200102~030405\tZoé\t0\tEN-US\tOpen\tFR-01\tOuvir\r\n"
    "\r\n"
    "20200102~030405\tZoé\t0\tEN-US\tcut short\r\n"
)
TAG = Code("A", "standalone", "")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8", "cp1252"])
def test_a_unit_keeps_its_tags_user_date_and_attributes(write, encoding):
    items = list(read_wordfast(write("a.txt", MEMORY.encode(encoding)), ReadOptions()))
    assert [item.entry for item in items if isinstance(item, Record)] == [
        Entry(
            Pair("en-US", "fr"),
            Segment((TAG, '"R&D"\t&tB;')),
            Segment((TAG, "l’œil")),
            "Zoé",
            datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC),
            properties=(Property("x-attribute3", "Acme"), Property("usagecount", "3", "attribute")),
        )
    ]
    assert [item.line for item in items if not isinstance(item, Record) and item.skipped] == [3, 5]


def test_the_pair_may_be_reversed_but_not_another(write):
    path = write("a.txt", MEMORY)
    assert next(read_wordfast(path, ReadOptions(Pair("fr", "en")))).entry.source.text == "l’œil"
    assert next(read_wordfast(path, ReadOptions(EN_FR))).entry.pair == EN_FR
    with pytest.raises(StoreError, match="Its languages are: en-US, fr"):
        list(read_wordfast(path, ReadOptions(Pair("en", "de"))))


def test_a_real_memory_has_the_units_that_its_header_counts(shared):
    items = list(read_wordfast(shared / "formats/other/tmtowntxt__wordfast_1.txt", ReadOptions()))
    assert (len(items), sum(isinstance(item, Record) for item in items)) == (407, 362)
    assert items[0].entry.target == Segment((TAG, "Scenario Analysis:"))
