"""Aligning an old translation with its source, and importing the pairs once they have been corrected."""

import json
from functools import cache
from pathlib import Path

from backend import schemas
from backend.errors import UserError
from backend.server.rest import Call, Routes, Upload
from tm_store.documents.aligning.files import MAX_CHARS, Pairing, align_files, import_pairings
from tm_store.formats.archives import Unpacker
from tm_store.formats.base import check_size
from tm_store.memory.importing import index_after_import

_SIDES = ("source", "target")
_MAX_BYTES = 20 * MAX_CHARS  # of the pairs as JSON

aligning_routes = Routes("aligning")


@aligning_routes.add("POST", "/alignments", pool="long")
def align(call: Call, asked: schemas.NewAlignment, upload: Upload) -> schemas.Alignment:
    """Pair the sentences of two documents. Nothing is stored.

    The body is a zip with one document in the folder `source` and one in `target`. `memory` lends its words
    and abbreviations, if it exists.
    """
    call.access.require("read", [asked.memory])
    found = [*Unpacker(cache(call.folder), lambda name: name.parent.name in _SIDES).files(upload.path)]
    if sorted(file.name.parent.name for file in found) != [*_SIDES]:
        raise UserError("bad_file", "Send a zip with one document in the folder source and one in target.")
    source, target = (
        file.path.rename(call.folder() / Path(file.name).name)
        for file in sorted(found, key=lambda f: f.name.parent.name)
    )
    pairings = align_files(
        call.store, source, target, asked.memory, asked.pair(), asked.encoding, call.progress
    )
    return schemas.Alignment.of(files=[source.name, target.name], pairs=pairings)


@aligning_routes.add("POST", "/alignments/import", 201, pool="long")
def import_alignment(call: Call, asked: schemas.AlignmentImport, upload: Upload) -> schemas.ImportReport:
    """Add the `sure` pairs of an alignment to a memory, as one import that can be undone.

    The body is what `POST /alignments` answered, with any corrections.
    """
    call.access.require("write", [asked.memory])
    check_size(upload.path, _MAX_BYTES)
    try:
        given = schemas.parse(schemas.CorrectedAlignment, json.loads(upload.path.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise UserError("bad_request", "The body is not JSON.") from error
    pairings = [Pairing(one.source, one.target, one.chance, one.sure) for one in given.pairs]
    names = given.files[0], given.files[1]
    report = import_pairings(call.store, pairings, names, asked.memory, asked.pair(), call.access.name)
    index_after_import(call.store, asked.memory)
    return schemas.ImportReport.model_validate(report.to_wire())
