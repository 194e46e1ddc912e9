"""What it costs to open, load, save, analyse and check a document as it grows, in CPU time.

python benchmarks/documents.py ../shared/corpus/en-fr
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from werkzeug.test import Client

from backend.models.loading import Models
from backend.repair.service import Suggester
from backend.server.app import create_app
from backend.server.workers import Workers
from backend.settings import Settings
from tm_store.memory.importing import import_files

SIZES = (100, 10_000)
SAVES = 30


def milliseconds(call: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    call(*arguments)
    return 1000 * (time.process_time() - began)


def measure(client: Client, units: list[list[str]]) -> dict[str, float]:
    def send(method: str, path: str, body: object = None) -> bytes:
        answer = client.open(f"/api/v1/documents{path}", method=method, json=body, buffered=True)
        assert answer.status_code < 300, answer.text
        return answer.data

    rows = [{"source": source, "target": target} for source, target in units]
    pasted = {"name": "job", "from": "en", "to": "fr", "memories": ["tm"], "rows": rows}
    costs = {"store": milliseconds(send, "POST", "/pasted", pasted)}
    job = f"/{client.get('/api/v1/documents').get_json()['documents'][0]['id']}"
    costs["load"] = median(milliseconds(send, "GET", f"{job}/rows") for _ in range(3))
    costs["check"] = milliseconds(send, "POST", f"{job}/check")
    costs["analyse"] = milliseconds(send, "POST", f"{job}/analysis", {})
    for name, first in (("save", 0), ("confirm", SAVES)):
        save = {"target": "Autre texte.", "version": 0, "confirm": name == "confirm"}
        costs[name] = median(milliseconds(send, "PUT", f"{job}/rows/{first + n}", save) for n in range(SAVES))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    lines = (corpus / "gnome.memory.tsv").read_text("utf-8").split("\n")[1:-1]
    with TemporaryDirectory() as home:
        settings = Settings(Path(home), f"sqlite:///{home}/retouche.db")
        with settings.open_store() as store:
            import_files(store, [corpus / "office.memory.tsv"], "tm", None)
            store.prepare()
            models = Models(settings)
            client = Client(create_app(store, models, Suggester(store, models), Workers()))
            for size in SIZES:
                costs = measure(client, [line.split("\t") for line in lines[:size]])
                print(f"{size:,} rows:", ", ".join(f"{name} {cost:,.0f} ms" for name, cost in costs.items()))


if __name__ == "__main__":
    main()
