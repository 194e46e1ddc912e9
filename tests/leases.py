"""A small model-written memory of a lease, English to Spanish: a pair that has no model."""

from itertools import product

from tm_store.memory.importing import import_files
from tm_store.text.languages import Pair

EN_ES = Pair("en", "es")
PARTIES = {"The tenant": "El arrendatario", "The landlord": "El arrendador", "The guarantor": "El avalista"}
DEEDS = {
    "shall pay": "pagará",
    "shall inspect": "inspeccionará",
    "shall not change": "no modificará",
    "may review": "podrá revisar",
}
THINGS = {
    "the security deposit": "la fianza",
    "the monthly rent": "la renta mensual",
    "the insurance policy": "la póliza de seguro",
    "the inventory": "el inventario",
    "the water bill": "la factura del agua",
}
TIMES = {
    "within 30 days.": "en un plazo de 30 días.",
    "before the end of the year.": "antes de fin de año.",
    "at any time.": "en cualquier momento.",
}


def sentence(*phrases):
    """A source and its translation."""
    known = PARTIES | DEEDS | THINGS | TIMES
    return " ".join(phrases), " ".join(map(known.get, phrases))


ALL = [sentence(*phrases) for phrases in product(PARTIES, DEEDS, THINGS, TIMES)]
HELD_OUT = ALL[::7]
UNITS = [unit for unit in ALL if unit not in HELD_OUT]


def write(path, units=UNITS):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in [("en", "es"), *units]), "utf-8")
    return path


def import_into(store, folder, memory="leases", units=UNITS):
    return import_files(store, [write(folder / f"{memory}.tsv", units)], memory, EN_ES)
