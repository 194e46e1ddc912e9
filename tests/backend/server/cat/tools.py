"""A server in this process, with a memory in a pair that has no model."""

from urllib.parse import quote

from werkzeug.test import Client

from backend.models.loading import Models
from backend.repair.service import Suggester
from backend.server.app import create_app
from backend.server.workers import Workers
from backend.settings import Settings
from tm_store.db.cat_profiles import CatProfile, save_profile
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment

EN_ES = Pair("en", "es")
BOLD, UNBOLD = Code("1", "open", "<b>"), Code("1", "close", "</b>")

UNITS = [
    ("Close the valve.", "Cierre la válvula."),
    ("Check the oil level every week.", "Revise el aceite cada semana."),
    ("Could not open %s.", "No se pudo abrir %s."),
    ("Copy %1$s to %2$s now", "En %2$s, copie %1$s"),
    ("Read %d bytes from %s and %s", "Leídos %d bytes de %s y %s"),
    ("Hello %{name}, see <ref>this</ref>", "Vea <ref>esto</ref>, %{name}"),
    ("Usage: cat <file>", "Uso: cat <archivo>"),
    ("Turn <f0>the key</f0> to <f1>the left</f1>.", "A <f1>la izquierda</f1>, gire <f0>la llave</f0>."),
    ("Oil & water do not mix", "Aceite & agua no se mezclan"),
    (("Press ", BOLD, "Start", UNBOLD, " to begin."), ("Pulse ", BOLD, "Inicio", UNBOLD, ".")),
    ((BOLD, "Danger", UNBOLD, " of fire"), "Peligro de incendio"),
]


class Tools:
    def __init__(self, home, url=None, **options):
        settings = Settings(home, url or f"sqlite:///{home / 'retouche.db'}")
        self.store, self.models, self.workers = settings.open_store(), Models(settings), Workers()
        suggester = Suggester(self.store, self.models)
        self.client = Client(create_app(self.store, self.models, suggester, self.workers, **options))

    def add(self, source, target, memory="pumps", pair=EN_ES):
        sides = (Segment.of(side) if isinstance(side, str) else Segment(side) for side in (source, target))
        self.store.confirm(memory, pair, *sides)

    def serve(self, *memories, key_id=None, **more):
        save_profile(self.store.database, key_id, CatProfile(memories, **more))

    def matches(self, text, pair="en/es", **query):
        answer = self.client.get(f"/tmserver/{pair}/unit/{quote(text, safe='')}", query_string=query)
        assert answer.status_code == 200, answer.text
        return answer.json

    def apertium(self, text, pair="en|es"):
        answer = self.client.get(f"/translate?q={quote(text)}&markUnknown=no&langpair={pair}&key=").json
        assert (answer["responseStatus"], answer["responseDetails"]) == (200, None)
        return answer["responseData"]["translatedText"]

    def opus(self, text, source="en", target="es"):
        query = {
            "tokenCode": 0,
            "input": text,
            "srcLangCode": source,
            "trgLangCode": target,
            "modelTag": '""',
        }
        answer = self.client.get(
            "/MtRestService/TranslateJson", query_string=query, content_type="application/json"
        )
        assert answer.status_code == 200, answer.text
        return answer.json["translation"]

    def libre(self, text, **fields):
        return self.client.post("/translate", json={"q": text, "source": "en", "target": "es", **fields})
