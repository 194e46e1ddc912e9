import codecs
import re
from itertools import product
from string import ascii_lowercase

import pytest

from tm_store.errors import StoreError
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair, base_language, is_right_to_left, normalise_language


@pytest.mark.parametrize(
    ("tag", "normal", "base"),
    [
        ("EN", "en", "en"),
        (" fr_fr ", "fr-FR", "fr"),
        ("es-419", "es-419", "es"),
        ("ZH-hans-cn", "zh-Hans-CN", "zh"),
        ("zh_TW", "zh-TW", "zh-Hant"),
        ("sr-latn-rs", "sr-Latn-RS", "sr-Latn"),
        ("sr-Cyrl", "sr-Cyrl", "sr"),
        ("de-DE-x-AB", "de-DE-x-ab", "de"),
        ("qaa", "qaa", "qaa"),
    ],
)
def test_tags(tag, normal, base):
    assert (normalise_language(tag), base_language(tag)) == (normal, base)


@pytest.mark.parametrize("tag", ["", "French", "e", "en-", "en us", "*all*", "en" + "-abc" * 20])
def test_what_is_not_a_tag_is_refused(tag):
    with pytest.raises(StoreError, match="not a language tag") as refusal:
        normalise_language(tag)
    assert refusal.value.code == "bad_language"


def test_a_pair_needs_two_languages():
    with pytest.raises(StoreError, match="both en"):
        Pair.of("en", "EN")


def test_pairs_are_displayed_without_ambiguity():
    assert (str(Pair.of("EN", "FR")), str(Pair.of("en_us", "fr"))) == ("en-fr", "en-US to fr")


@pytest.mark.parametrize(
    ("one", "other", "serves"),
    [
        ("en fr", "en-US fr-FR", True),
        ("en fr-CA", "en fr-FR", True),
        ("en zh-CN", "en zh-Hans", True),
        ("en iw", "en he-IL", True),
        ("en no", "eng nb-NO", True),
        ("en zh-CHT", "en zh-TW", True),
        ("en sh", "en sr-Latn", True),
        ("en nn", "en nb", False),
        ("en fr", "fr en", False),
        ("en zh-Hans", "en zh-Hant", False),
        ("en zh-CN", "en zh-TW", False),
        ("en sr", "en sr-Latn", False),
        ("en-US en-GB", "en-GB en-US", False),
    ],
)
def test_regions_stand_in_for_each_other_and_scripts_do_not(one, other, serves):
    one, other = Pair.of(*one.split()), Pair.of(*other.split())
    assert one.serves(other) == other.serves(one) == serves


def test_a_record_serves_every_region_and_an_unknown_language_has_the_defaults():
    assert Language.of("fr-CA").space_before_punctuation == "\u00a0"
    assert vars(Language.of("tlh")) == vars(Language())


def test_every_record_is_well_formed():
    for record in {Language.of("".join(code)) for code in product(ascii_lowercase, repeat=2)}:
        assert len(record.number_words.split()) in (0, 30)
        assert not record.inflects_like or Language.of(record.inflects_like).endings
        for pattern in (record.negations, record.determiners, *record.number_words.split()):
            re.compile(pattern)
        for encoding in record.legacy_encodings:
            codecs.lookup(encoding)


def test_the_direction_of_writing_goes_by_the_script():
    assert [*filter(is_right_to_left, ["ar", "he-IL", "az", "az-Arab", "en"])] == ["ar", "he-IL", "az-Arab"]
