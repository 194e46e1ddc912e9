"""Small test sets in WMT's formats."""

# Each document's original language, and its segments in English and German.
DOCUMENTS = {
    "en": [
        ("The ferry leaves at nine & returns at six.", "Die Fähre fährt um neun ab & kommt um sechs zurück."),
        ("Tickets are sold on board.", "Fahrkarten werden an Bord verkauft."),
    ],
    "de": [("The town hall is closed on Monday.", "Das Rathaus ist am Montag geschlossen.")],
    "cz": [("The bridge was built in one summer.", "Die Brücke wurde in einem Sommer gebaut.")],
}
SOURCES, REFERENCES = map(list, zip(*(pair for pairs in DOCUMENTS.values() for pair in pairs), strict=True))
ROUGH = [
    "Die Fähre fährt um neun ab und ist um sechs wieder da.",
    "Karten werden an Bord verkauft.",
    "Das Rathaus ist am Montag zu.",
    "Man baute die Brücke in einem Sommer.",
]


def sgml(side, documents=DOCUMENTS, origlang=True):
    root, column = ("srcset", 0) if side == "src" else ("refset", 1)
    lines = [f'<{root} setid="newsdev2009" srclang="any">']
    for language, pairs in documents.items():
        lines += [f'<doc docid="news.{language}" origlang="{language if origlang else "xx"}">', "<p>"]
        lines += (f'<seg id="{at}"> {pair[column]} </seg>' for at, pair in enumerate(pairs, 1))
        lines += ["</p>", "</doc>"]
    return "\n".join([*lines, f"</{root}>\n"])


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else "\n".join(text) + "\n", encoding="utf-8")
    return path


def write_year(folder, year, documents=DOCUMENTS, origlang=True):
    """Returns the source. As in 2008, only that gives the original languages."""
    write(folder / f"newstest{year}-ende-ref.de.sgm", sgml("ref", documents, origlang=False))
    return write(folder / f"newstest{year}-ende-src.en.sgm", sgml("src", documents, origlang))


XML = """<?xml version="1.0" encoding="utf-8"?>
<dataset id="newstest2021"><collection id="general">
<doc origlang="en" id="one" domain="news">
  <src lang="en"><p><seg id="1">Salt &amp; pepper are on the table.</seg><seg id="2">Untold.</seg></p></src>
  <ref lang="de" translator="B"><p><seg id="1">Auf dem Tisch stehen Salz und Pfeffer.</seg></p></ref>
  <ref lang="de" translator="A"><p><seg id="1">Salz &amp; Pfeffer stehen auf dem Tisch.</seg></p></ref>
  <hyp lang="de" system="exact"><p><seg id="1">Salz &amp; Pfeffer stehen auf dem Tisch.</seg>
    <seg id="2">Ungesagt.</seg></p></hyp>
  <hyp lang="de" system="silent"><p><seg id="1"/><seg id="2"/></p></hyp>
</doc>
<doc origlang="en" id="suite" testsuite="grammar"><src lang="en"><p><seg id="1">Go.</seg></p></src></doc>
</collection></dataset>
"""
