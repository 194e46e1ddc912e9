"""Memories whose units have dates and directions."""

from xml.sax.saxutils import escape


def tmx(units, srclang="en"):
    """A unit is its English, its French, and the attributes of its <tu>."""
    tu = '<tu {}><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="fr"><seg>{}</seg></tuv></tu>\n'
    body = "".join(tu.format(attributes, escape(en), escape(fr)) for en, fr, attributes in units)
    return f'<tmx version="1.4"><header srclang="{srclang}"/><body>\n{body}</body></tmx>'.encode()


def dated(year, changed=None):
    return f'creationdate="{year}0615T000000Z"' + (f' changedate="{changed}0615T000000Z"' if changed else "")


def bolts(count):
    """Each has a match that differs only in its number, which any model's repair carries over."""
    return [
        (f"Check bolt {number} today.", f"Vérifiez le boulon {number} aujourd’hui.")
        for number in range(count)
    ]
