"""Savings that were stored while raw matches still counted as repairs."""

import json
from datetime import date, datetime

from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine, insert

from tm_store.db.schema import documents, memories, rows, savings
from tm_store.documents.savings import slices
from tm_store.memory.store import Store

NOW = datetime(2026, 1, 1)
DOCUMENT = {"id": 1, "name": "job", "format": "txt", "source_language": "en", "target_language": "fr"} | {
    "memories": ["m"],
    "glossaries": [],
    "revision": 1,
    "tally": {},
    "created": NOW,
    "changed": NOW,
}
ROW = {"document_id": 1, "anchor": "", "source": "Open it.", "source_hash": 1, "key": "", "note": ""} | {
    "locked": False,
    "words": 2,
    "target": "Ouvrez-le.",
    "state": "confirmed",
    "version": 1,
}
# By score: the repair of "Ouvrez-la." if the document is still there, and its distance. The match's is 1.
RECORDS = {
    70: ("Ouvrez-la.", 1),
    71: ("Ouvrez-la. ", 2),
    72: (None, 1),
    80: ("Ouvrez-les.", 1),
    81: (None, 0),
}


def test_raw_matches_are_dropped_and_repairs_are_kept(url):
    engine, config = create_engine(url), Config()
    config.set_main_option("script_location", "tm_store.db:migrations")
    with engine.begin() as connection:
        if engine.name == "postgresql":  # Its database comes with the newest schema.
            connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        config.attributes["connection"] = connection
        command.upgrade(config, "0006")
        connection.execute(insert(memories), {"name": "m"})
        connection.execute(insert(documents), DOCUMENT)
        for score, (repair, distance) in RECORDS.items():
            if repair:
                offer = json.dumps([[repair, None], ["Ouvrez-la.", None], score])
                connection.execute(insert(rows), ROW | {"position": score, "offer": offer})
            place = {
                "document_id": 1 if repair else 2,
                "position": score,
                "memory": "m",
                "day": date(2026, 1, 1),
            }
            figures = {"score": score, "characters": 10, "repair_distance": distance, "match_distance": 1}
            connection.execute(insert(savings), place | figures)
    engine.dispose()
    with Store(url) as store:
        assert sorted(part.score for part in slices(store.database)) == [80, 81]
