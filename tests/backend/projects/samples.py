"""A small job with a segment of every kind, and the memory for it."""

from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import Context

PAIR = Pair("en", "fr")
UNITS = [
    '<trans-unit id="context"><source>Open</source></trans-unit>',
    '<trans-unit id="tags"><source>Press <g id="7">Start</g> now.</source></trans-unit>',
    '<trans-unit id="fuzzy"><source>Open the <g id="1">red</g> valve slowly.</source></trans-unit>',
    '<trans-unit id="repeated"><source>Open the <g id="2">red</g> valve slowly.</source></trans-unit>',
    '<trans-unit id="ambiguous"><source>Open</source></trans-unit>',
    '<trans-unit id="faulty"><source>Wait 15 minutes.</source></trans-unit>',
    '<trans-unit id="new"><source>Children stay away from pumps</source></trans-unit>',
    '<trans-unit id="locked" translate="no"><source>Wait 15 minutes.</source></trans-unit>',
    '<trans-unit id="finished"><source>Close the red door.</source>'
    '<target state="final">Fermez le portail rouge.</target></trans-unit>',
]
XLIFF = (
    '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
    '<file original="a" datatype="html" source-language="en" target-language="fr"><body>\n'
    + "\n".join(UNITS)
    + "\n</body></file></xliff>\n"
)


def tagged(before, inside, after):
    return Segment((before, Code("9", "open", "<b>"), inside, Code("9", "close", "</b>"), after))


def fill_memory(store, name="tm"):
    text = Segment.of
    store.confirm(name, PAIR, text("Open"), text("Ouvrir"), context=Context("", "Press Start now."))
    for source, target in [
        (text("Open"), text("Ouvert")),
        (tagged("Press ", "Start", " now."), tagged("Appuyez sur ", "Marche", "\u00a0!")),
        (tagged("Close the ", "red", " valve slowly."), tagged("Fermez lentement la vanne ", "rouge", ".")),
        (text("Wait 15 minutes."), text("Attendez 50 minutes.")),
        (text("Close the red door."), text("Fermez la porte rouge.")),
    ]:
        store.confirm(name, PAIR, source, target)
