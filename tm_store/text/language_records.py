"""A record of what Retouche knows of each language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tm_store.text import contrasts, function_words, negations
from tm_store.text import full_stops as stops
from tm_store.text.contrasts import Contrasts
from tm_store.text.languages import primary_subtag
from tm_store.text.negations import NearNegations


@dataclass(frozen=True)
class Grammar:
    """As much of a language's grammar as it takes to put a dictionary form into a sentence."""

    #: A pattern for how an infinitive ends.
    infinitive: str
    #: The ending of a regular infinitive, and that of its polite imperative.
    imperative: tuple[str, str]
    #: A pattern for what opens a noun's complement, which has no plural: "soupapes de sécurité".
    complement: str
    #: Patterns for the end of a word, each with what its plural has instead. The first that fits is used.
    plurals: tuple[tuple[str, str], ...]

    def may_be_verb(self, term: str) -> bool:
        return bool(re.search(rf"(?:{self.infinitive})$", term.split(" ")[0].lower()))

    def command(self, verb: str, like: str) -> str | None:
        """The verb in the mood that the sentence `like` opens with, "Fermez" or "Fermer", or None."""
        first, (infinitive, imperative) = like.split(" ")[0], self.imperative
        if first[:1].isupper():
            verb = verb[0].upper() + verb[1:]
        head, space, rest = verb.partition(" ")
        if first.endswith(imperative) and head.endswith(infinitive):
            return head.removesuffix(infinitive) + imperative + space + rest
        return verb if self.may_be_verb(first) else None

    def plural(self, term: str) -> str | None:
        """The plural of a plain noun phrase, and None for anything else."""
        head = re.split(self.complement, term, maxsplit=1)[0]
        words = head.split(" ")
        if not all(word.isalpha() for word in words):
            return None
        return " ".join(map(self._word_plural, words)) + term[len(head) :]

    def _word_plural(self, word: str) -> str:
        for ending, plural in self.plurals if word[1:].islower() else ():
            if found := re.search(rf"(?:{ending})$", word):
                return word[: found.start()] + plural
        return word


@dataclass(frozen=True, eq=False)
class Language:
    """What Retouche knows of a language beyond Babel's data. A language with no record has the defaults."""

    #: Whether a term may be part of a longer word, as "Ventil" is of "Sicherheitsventil".
    compounds: bool = False
    #: A pattern for what makes another word of a term, and no compound: "Ver" before "mieter".
    prefixes: str = ""
    capitalises_nouns: bool = False
    #: Whether word processors keep its settings apart, as those of Chinese, Japanese and Korean.
    east_asian: bool = False
    #: What stands before a colon or a question mark, where there is a space at all.
    space_before_punctuation: str = " "
    #: A pattern for the words that negate, and those by which a translator renders "cannot" or "no".
    #: In Chinese, Japanese and Korean they are parts of words.
    negations: str = ""
    half_negations: str = ""  # those of them that mostly need another, as "ne" needs "pas"
    near_negations: NearNegations = NearNegations()  # noqa: RUF009  # Frozen.
    #: The small changes that alter a meaning, from which training examples are made.
    contrasts: Contrasts = contrasts.NONE
    #: Rules of regular inflection: the endings of a word, and those that its dictionary form may have
    #: instead. Both are separated by bars. A third item is a condition on the whole word.
    endings: Sequence[tuple[str, ...]] = ()
    #: A close relative, whose `endings` serve.
    inflects_like: str = ""
    #: For each of 0 to 20, the tens to 100, and 1000 in turn, a pattern for how its words begin.
    number_words: str = ""
    #: The months, and the weekdays from Monday, in the case that follows "in" or "on", which Babel lacks.
    oblique_months: str = ""
    oblique_weekdays: str = ""
    #: What ends an ordinal in figures, for each of Babel's ordinal categories. "day" is for a month's first.
    ordinal_endings: Mapping[str, str] = field(default_factory=dict)
    #: Words that change before a vowel, each with what it is there, space and all.
    before_vowel: Mapping[str, str] = field(default_factory=dict)
    #: A pattern for how ordinary words end, which tells them from names that another language would copy.
    word_endings: str = ""
    #: A pattern for the articles and other words that announce a noun.
    determiners: str = ""
    #: A pattern for the words whose change in a source seldom calls for one in the target.
    small_words: str = ""
    function_words: frozenset[str] = frozenset()
    #: Where it is given, a glossary's term is put into the form that its sentence needs.
    grammar: Grammar | None = None
    #: What its text is saved in where that is not Unicode, as by Excel.
    legacy_encodings: Sequence[str] = ()
    #: Its abbreviations and ordinals, after which a sentence goes on.
    full_stops: stops.FullStops = stops.NONE

    @staticmethod
    def of(tag: str) -> "Language":
        return _LANGUAGES.get(primary_subtag(tag), _UNKNOWN)


# A short stem doubles its last consonant: "cared" is not from "car".
_NO_SHORT_STEM = r"(?!^[^aeiou]*[aeiou][^aeiouwxy](?:ed|ing)$)"
_RUSSIAN_ADJECTIVE = "ая|яя|ое|ее|ые|ие|ого|его|ому|ему|ым|им|ом|ем|ой|ей|ую|юю|ых|их|ыми|ими"
_WESTERN, _CENTRAL, _CYRILLIC = ("cp1252",), ("cp1250", "iso8859_2"), ("cp1251",)

_UNKNOWN = Language()
_LANGUAGES = {
    "af": Language(legacy_encodings=_WESTERN, compounds=True, inflects_like="nl"),
    "ar": Language(
        legacy_encodings=("cp1256",),
        negations=r"[وف]?(?:لا|لم|لن|ليس\w{0,2}|بدون)",
        near_negations=negations.ARABIC,
    ),
    "be": Language(legacy_encodings=_CYRILLIC),
    "bg": Language(
        legacy_encodings=_CYRILLIC,
        negations=r"не|няма\w*|никога|без|нито|нищо",
        near_negations=negations.BULGARIAN,
    ),
    "br": Language(legacy_encodings=_WESTERN),
    "bs": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=_CENTRAL),
    "ca": Language(
        determiners="l['’]|els?|la|les|una?",
        legacy_encodings=_WESTERN,
        inflects_like="es",
        negations="no|mai|sense|ni|cap|res",
        near_negations=negations.CATALAN,
    ),
    "cs": Language(
        oblique_months="lednu únoru březnu dubnu květnu červnu červenci srpnu září říjnu listopadu prosinci",
        oblique_weekdays="pondělí úterý středu čtvrtek pátek sobotu neděli",
        full_stops=stops.CZECH,
        legacy_encodings=_CENTRAL,
        endings=[
            ("a|u|y|i|e|ě|ou|em|ů|ům|ám|ech|ách|ami|ovi", "|a|o|e"),
            ("á|é|í|ou|ého|ému|ém|ým|ých|ými|ího|ím|ích|ími", "ý|í"),
        ],
        negations=r"ne|není|nejsou|nelze|nesm\w+|nem(?:á|ají|ůže\w*)|neb(?:yl|ud)\w*|nikdy|bez|žádn\w+|nic"
        "|ani",
        near_negations=negations.CZECH,
    ),
    "da": Language(
        full_stops=stops.DANISH,
        legacy_encodings=_WESTERN,
        compounds=True,
        endings=[("s|n|t|r|e|a|en|et|er|ne|ene|rne|ens|ets|erne", "")],
        prefixes="(?:ud|ind|for|be|mis|van|af|an|op|over|under|frem|mod|ikke)+",
        negations="ikke|ingen|intet|aldrig|uden|hverken|nej",
        near_negations=negations.DANISH,
    ),
    "de": Language(
        word_endings="ung|heit|keit|schaft|[st]ion|tät|ment|nis|ur|ik|e[nr]?|lich|isch|ig",
        full_stops=stops.GERMAN,
        function_words=function_words.GERMAN,
        small_words="d(?:er|ie|as|en|em|es)|ein(?:e[mnrs]?)?|zu[mr]?|vo[nm]|ist|sind|dass|wird|werden",
        determiners="de[mnrs]|die|das|ein(?:e[mnrs]?)?",
        legacy_encodings=_WESTERN,
        compounds=True,
        capitalises_nouns=True,
        negations=r"nicht|kein\w*|nie|niemals|ohne|nichts|nein|weder",
        endings=[("e|en|n|er|ern|es|em|s|nen|se|sen", ""), ("e|t|et|st|te|ten", "en"), ("en", "um|a")],
        number_words=r"""
            null|kein ein(?:e[mnrs]?|s|mal)?\b|einz|erst(?:e[mnrs]?)?\b zwei|doppel|beide|halb|quadrat|paar
            drei|dritt|kubi vier fünf sechs sieb acht neun zehn|dezi elf zwölf|dutzend dreizehn vierzehn
            fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreißig vierzig fünfzig sechzig siebzig
            achtzig neunzig (?:ein)?hundert (?:ein)?tausend
        """,
        prefixes="(?:un|ver|be|ent|emp|er|zer|miss|ab|an|auf|aus|ein|vor|nach|über|unter|um|zu|mit|gegen"
        "|nicht|wider|ur)+|.{3,}(?<!ser|pul)(?<![aeiou])ver",
        near_negations=negations.GERMAN,
        contrasts=contrasts.GERMAN,
    ),
    "el": Language(
        legacy_encodings=("cp1253",),
        negations=r"δεν|μην?|όχι|χωρίς|ποτέ|ούτε|κανένα\w*|καμία|τίποτα",
        near_negations=negations.GREEK,
    ),
    "en": Language(
        ordinal_endings={"one": "st", "two": "nd", "few": "rd", "other": "th"},
        before_vowel={"a ": "an "},
        word_endings="[st]ions?|ments?|ness|ings?|ed|it(?:y|ies)|[ae]nces?|ures?|ages?|[ai]ble|ives?|als?|ly"
        "|[aeo]ry|ics?|ous|ful|ers?|ors|[ae]nts?|ates?|ize|[^aeiousy]s|[^aeiou]es",
        full_stops=stops.ENGLISH,
        function_words=function_words.ENGLISH,
        determiners="the|an?|this|these|those|each|every|any|all|no|your|its|their|our|of",
        small_words="the|an?|of|to|be|is|are|that|s",
        legacy_encodings=_WESTERN,
        negations=r"not|no|never|cannot|\w+n['’]t|without|none|neither|nor|nothing",
        endings=[
            ("s", "", r"(?!(?:news|does|its|.*ss)$)"),
            ("es", "", r"(?=.*(?:[sxzo]|[cs]h)es$)"),
            ("ies|ied", "y"),
            ("ves", "f|fe", r"(?!(?:saves|serves|leaves)$)"),
            ("ses", "sis", r"(?=.{7})"),
            ("ices", "ex|ix"),
            ("ed|ing", "", rf"{_NO_SHORT_STEM}(?=.*[aeiouy].*(?:ed|ing)$)(?!.*eed$)"),
            ("ed|ing", "e", r"(?=.*[aeiouy].*(?:ed|ing)$)(?!.?.eed$)"),
            *((f"{c}{c}ed|{c}{c}ing", c) for c in "bdglmnprt"),
        ],
        number_words=r"""
            zero|none|null|no\b one|first|single|once|an?\b|mono
            two|second|twice|doubl|both|half|squar|bidi|pair three|third|tri[dp]|cub four|quart|quad
            five|fifth six seven eight nine|ninth ten(?:th|s)?\b|decade eleven twel|dozen thirteen fourteen
            fifteen|fortnight sixteen seventeen eighteen nineteen twent thirt[iy] fort[iy] fift[iy] sixt[iy]
            seventy eighty ninety hundred|centur thousand
        """,
        near_negations=negations.ENGLISH,
        contrasts=contrasts.ENGLISH,
    ),
    "es": Language(
        word_endings="[cs]ión|ones|mientos?|dad(?:es)?|ncias?|uras?|ajes?|bles?|iv[oa]s?|dor(?:es)?|[ai]d[oa]s?",
        full_stops=stops.SPANISH,
        function_words=function_words.SPANISH,
        small_words="el|l[ao]s?|una?|del?|al?|que|es|son|se",
        determiners="el|las?|los|una?",
        legacy_encodings=_WESTERN,
        negations=r"no|nunca|jamás|sin|ningun\w*|ningún|nada|ni",
        endings=[
            ("s", ""),
            ("es", "", r"(?=.*[^aeo]es$)"),
            ("ces", "z"),
            ("ones", "ón"),
            ("a|as", "o", r"(?=.{6})"),
            ("a|an|e|en|ado|ada|ados|adas|ando", "ar", r"(?=.{5})"),
            ("a|an|e|en|ido|ida|idos|idas|iendo", "er|ir"),
        ],
        number_words=r"""
            cero|nul|ning un[oa]?\b|primer|únic|sol dos|segund|dobl|amb|medi|mitad|cuadrad|bidi
            tres|terc|tri[dp]|cúb cuatr|cuart cinco|quint seis|sext siete|séptim ocho|octav nueve|noven
            diez|décim once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve veinte treinta
            cuarenta cincuenta sesenta setenta ochenta noventa cien mil
        """,
        near_negations=negations.SPANISH,
    ),
    "et": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=_WESTERN, compounds=True),
    "eu": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=_WESTERN),
    "fa": Language(legacy_encodings=("cp1256",)),
    "fi": Language(
        full_stops=stops.FINNISH,
        legacy_encodings=_WESTERN,
        compounds=True,
        prefixes="epä|ali|yli|vasta",
        negations="e[int]|emme|ette|eivät|eikä|älä|älkää|ilman",
        near_negations=negations.FINNISH,
    ),
    "fo": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=_WESTERN),
    "fr": Language(
        ordinal_endings={"one": "er", "other": "e", "day": "er"},
        before_vowel={"de ": "d’", "que ": "qu’", "le ": "l’", "la ": "l’"},
        word_endings="[st]ions?|ments?|ités?|[ae]nces?|ures?|ages?|[ai]bles?|i(?:f|ve)s?|ales?|aux|iques?|eurs?"
        "|aires?|ée?s?|e[rz]|[ae]nts?|[^aeiou]es",
        full_stops=stops.FRENCH,
        function_words=function_words.FRENCH,
        small_words="l[ea'’]s?|l['’]|une?|d[eu'’]|des|à|aux?|qu[e'’]|est|sont|être|en|ne|n['’]",
        determiners="l['’]|l[ae]|les|une?|des|ce|cette|ces|votre|vos",
        grammar=Grammar(
            infinitive="(?<!i)er|fier|(?<!o)ir|ttre|[nou]dre|(?<![ao])ire",
            imperative=("er", "ez"),
            complement=" (?:(?:de|du|des|à|au|aux|en|par|pour|sans|sur|sous|avec|non) |d['’])",
            plurals=(
                ("(?<=[sxz])", ""),
                ("al", "aux"),
                ("(?<=^pneu|^bleu)", "s"),
                ("(?<=[ae]u)", "x"),
                ("", "s"),
            ),
        ),
        legacy_encodings=_WESTERN,
        space_before_punctuation="\u00a0",
        negations=r"pas|non|jamais|aucune?|sans|ni|rien|nulle?|ne|n(?=['’])"
        r"|impossible|introuvable|échec|interdite?",
        half_negations="ne|n",
        endings=[
            ("s", ""),
            ("x", "", r"(?=.*ux$)"),
            ("e|es", "", r"(?=.{6}|.*é)"),
            ("aux", "al|ail"),
            *((f"{c}{c}e|{c}{c}es", c) for c in "lnt"),
            ("ive|ives", "if"),
            ("euse|euses", "eux|eur"),
            ("ère|ères", "er"),
            ("e|es|ez|ons|ent|é|ée|és|ées|ant|ait|aient|era|erez|eront", "er", r"(?=.{5})"),
            ("ez|ons|ent|is|it|ie|ies|i|issez|issons|issent|ira|iront", "ir", r"(?=.{5})"),
            ("ez|ons|ent|u|ue|us|ues", "re", r"(?=.{5})"),
        ],
        number_words=r"""
            z[ée]ro|nul|aucun|vide une?\b|premi|seul|uniq|unit|mono
            deux|second|doubl|demi|moiti|carr|bidi|paire|couple trois|tiers|tri[dp]|cub quat|quart|quad
            cinq|quint six sept huit|octa neu[fv] dix|dizain|décim onz douz treiz quatorz quinz seiz dix-sept
            dix-huit dix-neu vingt trent quarant cinquant soixant soixante-dix|septante quatre-vingt|huitante
            quatre-vingt-dix|nonante cents?\b|centai|centiè mill
        """,
        near_negations=negations.FRENCH,
        contrasts=contrasts.FRENCH,
    ),
    "ga": Language(legacy_encodings=_WESTERN),
    "gd": Language(legacy_encodings=_WESTERN),
    "gl": Language(legacy_encodings=_WESTERN, inflects_like="pt"),
    "he": Language(
        legacy_encodings=("cp1255",),
        negations="[וש]?(?:לא|ללא|אין|אינ(?:ו|ה|ם|ן|ך|ני)|בלי)",
        near_negations=negations.HEBREW,
    ),
    "hi": Language(
        negations="नहीं|न|मत|बिना",
        near_negations=negations.HINDI,
    ),
    "hr": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=_CENTRAL),
    "hu": Language(
        full_stops=stops.HUNGARIAN,
        legacy_encodings=_CENTRAL,
        compounds=True,
        negations=r"[ns]em?|nincs\w*|soha|nélkül\w*|semmi\w*",
        near_negations=negations.HUNGARIAN,
    ),
    "id": Language(
        legacy_encodings=_WESTERN,
        negations="tidak|tak|bukan|jangan|belum|tanpa",
        near_negations=negations.INDONESIAN,
    ),
    "is": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=_WESTERN, compounds=True),
    "it": Language(
        full_stops=stops.ITALIAN,
        function_words=function_words.ITALIAN,
        small_words="il|l[aeo'’]|i|gli|un[ao'’]?|di|de(?:l|ll[aeo]?|i|gli)|a|che|è|sono|si",
        determiners="l['’]|il|l[aeo]|i|gli|un[ao]?",
        legacy_encodings=_WESTERN,
        negations=r"non|no|mai|senza|nessun\w*|niente|né|impossibile",
        endings=[
            ("i|hi", "o|e|io"),
            ("e|he", "a"),
            ("a|e", "o", r"(?=.{6})"),
            ("a|ano|ate|ato|ata|ati|ando", "are", r"(?=.{5})"),
            ("ono|ete|ite|uto|ito|ita|iti|endo", "ere|ire"),
        ],
        number_words=r"""
            zero|null|nessun un[oa]?\b|prim|singol|unic due|second|doppi|entramb|mezz|metà|quadr|bidi
            tre|terz|tri[dp]|cub quattr|quart cinque|quint sei|sest sett ott nove|non[oa] dieci|decim undic
            dodic tredic quattordic quindic sedic diciassett diciott diciannov vent trent quarant cinquant
            sessant settant ottant novant cent mill
        """,
        near_negations=negations.ITALIAN,
    ),
    "ja": Language(
        east_asian=True,
        legacy_encodings=("cp932", "euc_jp"),
        negations="ません(?!か)|ないで|できない|ではない|しない(?![とか])|ていない",
        near_negations=negations.JAPANESE,
    ),
    "ko": Language(
        east_asian=True,
        legacy_encodings=("cp949",),
        negations="않|없|마십시오|마세요|못[하합했]|아[닙니]",
        near_negations=negations.KOREAN,
    ),
    "lb": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=_WESTERN),
    "lt": Language(legacy_encodings=("cp1257",)),
    "lv": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=("cp1257",)),
    "mk": Language(legacy_encodings=_CYRILLIC),
    "ms": Language(legacy_encodings=_WESTERN),
    "nb": Language(
        full_stops=stops.DANISH,
        legacy_encodings=_WESTERN,
        compounds=True,
        inflects_like="da",
        prefixes="(?:ut|inn|for|be|mis|van|av|an|opp|over|under|frem|fram|mot|ikke)+",
        negations="ikke|ingen|intet|aldri|uten|h?verken|nei",
        near_negations=negations.NORWEGIAN,
    ),
    "nl": Language(
        full_stops=stops.DUTCH,
        function_words=function_words.DUTCH,
        small_words="de|het|een|van|te|dat|is|zijn",
        legacy_encodings=_WESTERN,
        compounds=True,
        negations=r"niet|geen|nooit|zonder|niets|noch",
        endings=[("s|en|e|n|eren", ""), ("t|de|te|den|ten", "en"), *((f"{c}{c}en", c) for c in "gklmnpst")],
        number_words=r"""
            nul|geen [eé][eé]n|eerst|enkel twee|dubbel|beide|hal[fv]|vierkant drie|derde|kub vier|kwart vijf
            zes zeven acht negen tien elf twaalf dertien veertien vijftien zestien zeventien achttien
            negentien twintig dertig veertig vijftig zestig zeventig tachtig negentig honderd duizend
        """,
        prefixes="(?:on|ver|be|ont|her|mis|wan|af|aan|in|uit|op|voor|na|over|onder|tegen|niet)+|.{3,}sver",
        near_negations=negations.DUTCH,
    ),
    "nn": Language(full_stops=stops.DANISH, legacy_encodings=_WESTERN, compounds=True, inflects_like="da"),
    "no": Language(full_stops=stops.DANISH, legacy_encodings=_WESTERN, compounds=True, inflects_like="da"),
    "oc": Language(legacy_encodings=_WESTERN),
    "pl": Language(
        oblique_months="""
            styczniu lutym marcu kwietniu maju czerwcu lipcu sierpniu wrześniu
            październiku listopadzie grudniu
        """,
        oblique_weekdays="poniedziałek wtorek środę czwartek piątek sobotę niedzielę",
        full_stops=stops.POLISH,
        legacy_encodings=_CENTRAL,
        endings=[
            ("a|u|y|i|e|ę|ą|em|ie|ze|owi|ów|om|ami|ach", "|a|o|e"),
            ("a|e|ą|ego|emu|ej|ym|im|ych|ich|ymi|imi", "y|i"),
        ],
        number_words=r"""
            zer|żad jed[ne]|pierwsz|pojedyn|raz\b dw[aiuó]|drug|podwój|ob[auy]|połow|pół|kwadrat
            trz[eye]|trój|potrój|sześcien czter|czw[ao]r|kwarta|ćwier pię[ćc]|piąt sze[sś]|szóst
            sied[em]|siódm o[sś][im]|ósm dziewi[ęą] dziesi[ęą] jedena[sś] dwuna[sś]|dwana[sś]|tuzin
            trzyna[sś] czterna[sś] piętna[sś] szesna[sś] siedemna[sś] osiemna[sś] dziewiętna[sś]
            dwadzie|dwudzie trzydzie czterdzie pięćdzies sześćdzies siedemdzies osiemdzies dziewięćdzies
            st[ou]\b|set[nk] tysi
        """,
        negations=r"nie|nigdy|bez|żad(?:en|n\w+)|nic|ani",
        near_negations=negations.POLISH,
    ),
    "pt": Language(
        full_stops=stops.PORTUGUESE,
        function_words=function_words.PORTUGUESE,
        small_words="[ao]s?|uma?|de|d[ao]s?|que|é|são|se",
        legacy_encodings=_WESTERN,
        negations=r"não|nunca|jamais|sem|nenhum\w*|nada|nem",
        endings=[
            ("s", ""),
            ("es", "", r"(?=.*[rsz]es$)"),
            ("ões|ães", "ão"),
            ("ns", "m"),
            ("is", "l"),
            ("a|as", "o", r"(?=.{6})"),
            ("a|am|e|em|ado|ada|ados|adas|ando", "ar", r"(?=.{5})"),
            ("a|am|e|em|ido|ida|idos|idas", "er|ir"),
        ],
        number_words=r"""
            zero|nul|nenhum uma?\b|primeir|únic dois|duas|segund|dupl|dobr|amb|mei|metade|quadrad|bidi
            três|terc|terç|tri[dp]|cúb quatr|quart cinco|quint seis|sext sete|sétim oit nove|non dez|décim
            onze doze treze catorze|quatorze quinze dez[ae]sseis dez[ae]ssete dezoito dez[ae]nove vinte trinta
            quarenta cinquenta sessenta setenta oitenta noventa cem|cento mil
        """,
        near_negations=negations.PORTUGUESE,
    ),
    "ro": Language(
        full_stops=stops.ROMANIAN,
        determiners="un|o",
        legacy_encodings=_CENTRAL,
        negations=r"nu|niciun\w*|nicio|niciodată|fără|nimic|nici",
        endings=[
            ("ul|ului|i|ii|ilor|e|ele|elor|uri|urile|urilor|le|a", ""),
            ("a|e|ei|ele|elor|i|ii|ile", "ă|e"),
        ],
        near_negations=negations.ROMANIAN,
    ),
    "ru": Language(
        oblique_months="январе феврале марте апреле мае июне июле августе сентябре октябре ноябре декабре",
        oblique_weekdays="понедельник вторник среду четверг пятницу субботу воскресенье",
        full_stops=stops.RUSSIAN,
        legacy_encodings=(*_CYRILLIC, "koi8_r"),
        endings=[
            ("а|я|у|ю|ы|и|е|ом|ем|ой|ей|ью|ов|ев|ам|ям|ами|ями|ах|ях", "|а|я|о|е|ь|й"),
            (_RUSSIAN_ADJECTIVE, "ый|ий|ой|ая|яя|ое|ее"),
        ],
        number_words=r"""
            н[оу]л од[ин]|перв|единств|раз\b дв[аеуо]|втор|об[ае]\b|обо?их|пол[уо]|квадрат|пар[аыу]\b
            тр[иеёо](?!б)|куб четы?в?[её]?р|кварт пят шест сед?ь?м восе?ь?м девят десят одиннадц
            двенадц|дюжин тринадц четырнадц пятнадц шестнадц семнадц восемнадц девятнадц двадц тридц сорок
            пят[ьи]десят шест[ьи]десят сем[ьи]десят вос[еь]м[ьи]десят девяност ст[оа]\b|сот[нео] тысяч
        """,
        negations="не|нет|нельзя|никогда|без|ни",
        near_negations=negations.RUSSIAN,
    ),
    "sk": Language(
        full_stops=stops.CZECH,
        legacy_encodings=_CENTRAL,
        inflects_like="cs",
        negations=r"nie|nesm\w+|nem(?:á|ajú|ôže\w*|ožno)|neb(?:ol|ud)\w*|nikdy|bez|žiad\w+|nič|ani",
        near_negations=negations.SLOVAK,
    ),
    "sl": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=_CENTRAL),
    "sq": Language(legacy_encodings=_WESTERN),
    "sr": Language(full_stops=stops.DOTTED_ORDINALS, legacy_encodings=("cp1251", "cp1250")),
    "sv": Language(
        ordinal_endings={"one": ":a", "other": ":e"},
        full_stops=stops.SWEDISH,
        legacy_encodings=_WESTERN,
        compounds=True,
        endings=[("s|n|t|r|a|en|et|ar|er|na|ens|ets|arna|erna", ""), ("or|orna", "a"), ("ar|arna", "e")],
        prefixes="(?:ut|in|för|be|miss|van|av|an|upp|över|under|mot|icke)+",
        negations="inte|ej|inge[nt]|inga|aldrig|varken|nej",
        near_negations=negations.SWEDISH,
    ),
    "sw": Language(legacy_encodings=_WESTERN),
    "tr": Language(
        full_stops=stops.TURKISH,
        legacy_encodings=("cp1254",),
        compounds=True,
        prefixes="gayri|na",
        negations=r"değil\w*|yok(?:tur)?|hayır|asla|\w+m[ae]y[ıi]n(?:[ıi]z)?|\w+m[ıiuü]yor\w*",
        near_negations=negations.TURKISH,
    ),
    "uk": Language(
        oblique_months="""
            січні лютому березні квітні травні червні липні серпні вересні жовтні листопаді грудні
        """,
        oblique_weekdays="понеділок вівторок середу четвер пʼятницю суботу неділю",
        full_stops=stops.UKRAINIAN,
        legacy_encodings=_CYRILLIC,
        endings=[
            ("а|я|у|ю|и|і|ї|ом|ем|ою|ею|ів|ам|ям|ами|ями|ах|ях", "|а|я|о|е|ь"),
            ("а|е|і|у|ого|ому|им|ої|ій|ою|их|ими", "ий|ій|а|е"),
        ],
        negations="не|ні|немає|ніколи|без",
        near_negations=negations.UKRAINIAN,
    ),
    "vi": Language(
        negations="không(?! (?:gian|khí))|chưa|đừng|chẳng",
        near_negations=negations.VIETNAMESE,
    ),
    "zh": Language(
        east_asian=True,
        legacy_encodings=("gb18030", "cp950"),
        negations="不[要得能可会會是应應允再]|[没沒]有|[切请請]勿|[无無]法",
        near_negations=negations.CHINESE,
    ),
}
