import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tm_store.samples import bold, seeded
from tm_store.text.segment import Code, Segment
from tm_store.text.term_matching import Term, Wording, opening


@pytest.mark.parametrize(
    ("language", "term", "text", "words"),
    [
        ("en", "car", "Cars, a CAR's door", ["Cars", "CAR"]),
        ("en", "car", "carry scar card cares cared caring car_id", []),
        ("en", "battery pack", "Batteries  packs; battery, pack", ["Batteries  packs"]),
        ("en", "stop", "stopped stopping stopper", ["stopped", "stopping"]),
        ("en", "close", "closed closing closet closer", ["closed", "closing"]),
        ("en", "fee", "feed fees", ["fees"]),
        ("en", "IT", "it is IT", ["IT"]),
        ("en", "CPU", "two CPUs", ["CPUs"]),
        ("en", "VALVE", "a valve", ["valve"]),
        ("en", "e-mail", "e mail, E‑mails, e - mail", ["e mail", "E‑mails"]),
        ("en", "C++", "C, C++", ["C++"]),
        ("en", "name", "{name} %(name)s https://a.example/name &Name", ["Name"]),
        ("en", "exit", "E&xit, ex_its, E~XIT", ["E&xit", "ex_its", "E~XIT"]),
        ("en", "save as", "Save _as", ["Save _as"]),
        ("en", "view", "Pre&view", []),
        ("en", "Decker", "Black&Decker", ["Decker"]),
        ("en", "R&D", "our R&D", ["R&D"]),
        ("en", "_id", "the _id, an id", ["_id"]),
        ("fr", "clé d'accès", "les cle\u0301s d’accès", ["cle\u0301s d’accès"]),
        ("fr", "vanne", "vannerie", []),
        ("fr", "signal actif", "signaux actifs", ["signaux actifs"]),
        ("de", "Straße", "STRASSEN", ["STRASSEN"]),
        ("ru", "красный клапан", "красного клапана", ["красного клапана"]),
        ("fi", "venttiili", "venttiilin", ["venttiilin"]),
        ("hi", "कम", "कमी कम", ["कम"]),
        ("zh", "阀门", "关闭阀门。USB阀门", ["阀门", "阀门"]),
        ("ja", "USBポート", "このUSBポートに", ["USBポート"]),
        ("th", "วาล์ว", "ปิดวาล์วนี้", ["วาล์ว"]),
        ("ko", "밸브", "밸브를 닫으십시오", ["밸브"]),
    ],
)
def test_a_term_is_found_in_its_forms_and_nowhere_else(language, term, text, words):
    wording = Wording(Segment.of(text), language)
    assert [wording.written(place) for place in wording.places(term)] == words
    assert not words or opening(term) in wording.openings()


def test_formatting_does_not_part_words_but_a_lone_code_does():
    assert Wording(bold("safety ", "V", "alve"), "en").has("safety valve")
    assert Wording(Segment(("one", Code("1", "standalone", "<br/>"), "valve")), "en").has("valve")


phrases = st.lists(
    st.sampled_from(["fly", "flies", "use", "using", "a", "A1", "阀", "%s", "-", "."]), min_size=1
)


@seeded
@given(words=phrases, cuts=st.tuples(st.integers(0, 5), st.integers(1, 6)), base=st.booleans())
def test_the_index_misses_no_term_that_a_scan_finds(words, cuts, base):
    text = Wording(Segment.of(" ".join(words)), "en")
    term = " ".join(words[cuts[0] % len(words) :][: cuts[1]])
    term = term.replace("flies", "fly").replace("using", "use") if base else term
    assert any(text.places(term))
    assert opening(term) in text.openings()


@pytest.mark.parametrize(
    ("language", "term", "text", "very_words", "required"),
    [
        ("fr", "vanne", "Vanne, VANNE, vannes, vannerie", ["Vanne", "VANNE"], ["Vanne", "VANNE", "vannes"]),
        ("fr", "clapet de fond", "clapets de\u00a0fond", [], ["clapets de\u00a0fond"]),
        ("fr", "journal", "journaux, journalen", [], ["journaux"]),
        ("fr", " l'axe ", "sur l’axe", ["l’axe"], ["l’axe"]),
        ("fr", "iPhone", "iphone, IPhone", ["iphone", "IPhone"], ["IPhone"]),
        ("fr", "CE", "ce marquage CE", ["CE"], ["CE"]),
        ("fr", "week-end", "week end, week‑end", ["week‑end"], ["week‑end"]),
        ("fr", "nom", "{nom} et _Nom", ["Nom"], ["Nom"]),
        ("de-AT", "Ventil", "Ventile, Sicherheitsventil", [], ["Ventile"]),
        ("zh", "阀门", "关闭USB阀门。", ["阀门"], ["阀门"]),
        ("zh", "USB", "关闭USB阀门。", ["USB"], ["USB"]),
        ("th", "วาล์ว", "ปิดวาล์วนี้", ["วาล์ว"], ["วาล์ว"]),
        ("ko", "밸브", "밸브를 닫으십시오", ["밸브"], ["밸브"]),
        ("fr", "\u200b", "rien", [], []),
    ],
)
def test_a_required_term_may_be_inflected_but_no_other(language, term, text, very_words, required):
    assert [text[start:end] for start, end in Term(term, True).target_spans(text, language)] == very_words
    assert [text[start:end] for start, end in Term("", source=term).source_spans(text)] == very_words
    assert [text[start:end] for start, end in Term(term).target_spans(text, language)] == required


@pytest.mark.parametrize(
    ("term", "source", "applies"),
    [
        ("car", "Two cars", True),
        ("car", "Carry it", False),
        ("battery", "Batteries", True),
        ("", "Any", True),
    ],
)
def test_a_term_applies_where_its_source_is_in_any_form(term, source, applies):
    assert Term("auto", source=term).applies(source, "en-GB") == applies


@pytest.mark.parametrize(
    ("language", "term", "text", "found"),
    [
        ("de", "Mieter", "Der Vermieter", False),
        ("de", "Mieter", "Die Wohnungsvermieter", False),
        ("de", "Mieter", "Ein Untermieter", False),
        ("de", "gültig", "Das ist ungültig.", False),
        ("de", "Reifen", "Der Streifen", False),
        ("de", "Reis", "Der Preis", False),
        ("nl", "huurder", "De verhuurder", False),
        ("da", "lejer", "Udlejeren", False),
        ("sv", "giltig", "Den är ogiltig.", False),
        ("de", "Mieter", "Der Vermieter und die Hauptmieterin", True),
        ("de", "Mieter", "Den Mietern, im Mieterschutz", True),
        ("de", "Ventil", "Die Ölventile", True),
        ("de", "Fehler", "Ein Webserverfehler", True),
        ("de", "laden", "Es wurde geladen.", True),
        ("fi", "venttiili", "Varoventtiilissä", True),
    ],
)
def test_a_term_may_be_part_of_a_compound_but_not_of_another_word(language, term, text, found):
    assert Wording(Segment.of(text), language).has(term) == found
