from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tm_store.text.sentences import WINDOW_CHARS, gap_between, sentence_gaps, sentence_spans, split_lines


def sentences(text, language="en"):
    return [text[start:end] for start, end in sentence_spans(text, language)]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Smith came at 5 p.m. on Monday. |They left."),
        ("en-GB", "Tighten to 12.5 Nm.  |See Fig. 3. |Why?"),
        ("en", "It is approx. 5 mm long. |The max. speed is low."),
        ("en", "1. Open the valve. |Visit www.example.com/a.b?x=1 now."),
        ("en", 'He said "Stop." |Then he\nleft.'),
        ("fr", "M. Dupont est là. |Voir p. 3\xa0! |Fin."),
        ("de", "Am 3. Oktober kam z. B. Dr. Meier. |Gut."),
        ("zh", "打开阀门。|压力是1.5巴！|好吗？"),
        ("ja", "「はい。」と言った。|バルブを開く。"),
        ("ka", "გახსენით სარქველი. |დახურეთ იგი."),
        ("cs", "Viz obr. 3 a např. Praha. |Je to 2. Světová válka."),
        ("da", "Hun bor på 2. Sal. |Det er fint."),
        ("de", "Sie wohnt im 2. Stock. |Im 19. Jahrhundert wuchs die Stadt. |Die 3. Auflage erscheint bald."),
        ("de", "Das gilt gem. Art. 5 Abs. 2 lit. a DSGVO. |Preis inkl. Versand. |Max. Druck ist 5 bar."),
        ("de", "Er wurde 30. |Danach zog er um."),
        ("de", "Siehe Seite 12. |Pumpen laufen. |Es war 1990. |Kinder spielten."),
        ("de", "Der Wert ist 5. |Öffnen Sie das Ventil. |Das gilt i. V. m. Art. 6, z. B. Die Zeit."),
        ("de", "Es kostet 3 Mio. Euro zzgl. MwSt. |Das ist viel. |Das ist für mich. |Der Rest nicht."),
        ("de", "Ludwig XIV. König von Frankreich, Art. Nr. 5, vom 1. bis 3. Quartal."),
        ("de", "Die Wartezeit beträgt 5 Min. |Danach läuft es. |Es dauert 5 min. |Der Rest folgt."),
        ("de", "Es war am 1./2. Mai. |Siehe Nr. 729/70. |Maria kam. |Es gilt Art. 5 Abs. 2. |Kinder nicht."),
        ("el", "Ανοίξτε τη βαλβίδα. |Τελειώσατε; |Ναι."),
        ("en", "See para. 12 and Art. 5(1), subpara. (b), Sched. 2 and Art. IV. |Smith v. Jones applies."),
        ("en", "Acme Ltd. Board met in the U.S. Senate. |Bring pens, ink, etc. |The rest is here."),
        ("en", "Take 1 tab. b.i.d. for 5 days. |Ames et al. (2010) agree. |Wait 5 min. |Drain the tank."),
        ("en", "See Article 6 (1) (g) of the Act. |J. A. Smith wrote it, e.g. The Times said so."),
        ("en", "Costs fell.¹² |Wages rose.[3] |Gains rose."),
        ("en", "It is 5 m. |Drain it. |Set it to max. |Then wait. |It takes 5 s. |Press OK."),
        ("en", "Open the valve. |3 pumps start. |Is it on? |5 are."),
        ("en", "Tell me. |I will wait. |It is by J. Smith. |He has hepatitis B. |Vaccination helps."),
        ("es", "Véase la pág. 3 y el art. 5 de EE. UU. con la Sra. Gil. |¿Vale?"),
        ("fi", "Katso esim. Helsinki. |Hän asuu 2. Linjalla."),
        ("fr", "Né en 50 av. J.-C. à Rome. |Voir J.-P. Martin demain. |M. Le Maire et J. Le Goff sont là."),
        ("fr", "Voir l’art. 5, al. 2, et L.C. 2001, ch. 9."),
        ("fr", "C’est de l’art. |Nous aimons, c.-à-d. Paul et moi."),
        ("it", "Vedi il regolamento (CE) n. 1898/97 e il dott. Rossi. |Poi basta."),
        ("ja", "バルブを開く。|3分待つ。|５回押す！|2回目は「はい。1つ」と言う。"),
        ("nl", "Zie blz. 4, bijv. Amsterdam. |Het is klaar."),
        ("pl", "Mieszka przy ul. Długiej, m.in. Anna."),
        ("pl", "W 2010 r. Komisja zmieniła art. 1 ust. 2. |Pierwsza część."),
        ("pt", "Ver o n.° 3 do artigo 13.° e a pág. 5 com o Sr. Silva. |Depois saia."),
        ("ru", "Смотрите рис. 3 ниже. |Смотрите табл. 2 и стр. 5."),
        ("ru", "Он живёт в г. Москва, т. е. Россия. |Мы едим рис. |Вкусно."),
        ("ru", "См. Приложение 2. |Длина 5 см. |Ширина другая."),
        ("sv", "Se t.ex. Stockholm enl. Kap. 3. |Det räcker."),
        ("tr", "Bu 2. Dünya Savaşı idi. |Sonra bitti."),
        ("uk", "Див. рис. 2 на вул. Шевченка. |Це все."),
        ("zh", "打开阀门。|3 月 23 日，他说：“好。”|2020 年结束。"),
        (None, "One 😀 here. |Two there."),
    ],
)
def test_sentences_end_where_a_reader_would_stop(language, marked):
    assert sentences(marked.replace("|", ""), language) == [each.strip() for each in marked.split("|")]


@pytest.mark.parametrize(
    ("abbreviation", "marked"),
    [
        ("Verd.", "Der Verd. Druck steigt. |Gut."),
        ("hydr.", "Hydr. Druck fehlt. |HYDR. DRUCK (hydr. Druck) fehlt."),
        ("Ges. Anz.", "Die Ges. Anz. Pumpen steigt. |Es ist das Ges. |Pumpen laufen."),
    ],
)
def test_no_sentence_ends_in_or_after_an_abbreviation_of_the_user(abbreviation, marked):
    text = marked.replace("|", "")
    spans = sentence_spans(text, "de", frozenset([abbreviation]))
    assert [text[start:end] for start, end in spans] == [each.strip() for each in marked.split("|")]


@pytest.mark.parametrize("sentence", ["Dr. Smith opens the valve. ", "打开阀门。"])
def test_a_paragraph_longer_than_the_window_is_cut_in_the_same_places(sentence):
    assert sentences(sentence * 900) == [sentence.strip()] * 900


@pytest.mark.parametrize("word", ["word ", "字"])
def test_text_with_no_full_stop_is_cut_into_segments_that_can_be_stored(word):
    found = sentences(word * 5_000)
    assert max(map(len, found)) <= WINDOW_CHARS
    assert "".join(found).count(word.strip()) == 5_000


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('aB1. \n\r\t。"(😀İ?…\ufffc\xa0', max_size=40), st.sampled_from(["en", "de", "ja", "xx"]))
def test_no_character_is_lost_or_repeated(text, language):
    assert "".join("".join(sentences(text, language)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Saved.| |Close it?|\n  |yes or no"),
        ("en", "\ufffcSaved.\ufffc| |Close \ufffc.\ufffc now."),
        ("en", "Use java.util.Hashtable or GAMMA.DIST here."),
        ("en", "Pass ``a. B`` to it.| |Then call ``f``."),
        ("en", "1. The Member States agree.| |Next."),
        ("pl", "Zgodnie z art. 6 ust. 2 umowy."),
        ("ja", "「どこにいるの？」||「ここだよ」"),
        ("de", "Preis inkl. Versand, einschl. Zoll.| |Gut."),
        ("ru", "Смотрите дом на ул. Мира."),
        ("de", "Karte Nr. \ufffc erkannt.| |X"),
    ],
)
def test_a_segment_is_cut_at_lines_and_at_sure_ends_only(language, marked):
    text = marked.replace("|", "")
    cuts = [0, *(at for gap in sentence_gaps(text, language) for at in gap), len(text)]
    assert [text[start:end] for start, end in pairwise(cuts)] == marked.split("|")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('aB1. \n\r\t。"(😀?…\ufffc\xa0', max_size=40), st.sampled_from(["en", "de", "ja", "xx"]))
def test_gaps_hold_only_white_space_and_leave_no_sentence_empty_or_in_two_lines(text, language):
    cuts = [0, *(at for gap in sentence_gaps(text, language) for at in gap), len(text)]
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    assert "".join(pieces) == text and not "".join(pieces[1::2]).strip()
    assert not text.strip() or all(piece.strip() and "\n" not in piece.strip() for piece in pieces[::2])


def test_only_in_html_does_a_block_end_a_line():
    assert split_lines("a<br>b <i>c</i>\r\nd", is_html=True) == ["a", "<br>", "b <i>c</i>", "\r\n", "d"]
    assert split_lines("a<br>b\nc", is_html=False) == ["a<br>b", "\n", "c"]


@pytest.mark.parametrize(
    ("before", "gap", "wanted"),
    [("Stop.", "", " "), ("停。", " ", ""), ("“停。”", " ", ""), ("Stop.", "  ", "  "), ("停。", "\t", "\t")],
)
def test_the_space_after_a_sentence_follows_the_script_of_its_translation(before, gap, wanted):
    assert gap_between(before, gap) == wanted


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("You must tell me. Tom will wait.", ["me."]),
        ("Keep it dry. • Keep it cool.", ["dry."]),
        ("“Stop the pump. Drain the tank.”", ["pump."]),
        ("1. Ask Dr. Roy, e.g. Monday.", []),
    ],
)
def test_a_segment_is_cut_at_plain_ends_that_a_document_keeps_together(text, ends):
    assert [text[:start].split()[-1] for start, _ in sentence_gaps(text, "en")] == ends
