"""Memories and glossaries as rows and columns: delimited text, workbooks, Wordfast and line-aligned text.

A workbook is also a document, so its format is listed in `office`.
"""

from functools import partial

from tm_store.formats.base import Format
from tm_store.formats.tables.terms import read_tsv_terms, write_tsv_terms
from tm_store.formats.tables.units import read_tsv, write_tsv
from tm_store.formats.tables.wordfast import is_wordfast, read_wordfast

TSV = Format(
    name="tsv",
    extensions=(".tsv", ".tab", ".txt"),
    read_memory=read_tsv,
    write_memory=write_tsv,
    read_glossary=read_tsv_terms,
    write_glossary=write_tsv_terms,
)
CSV = Format(
    name="csv",
    extensions=(".csv",),
    read_memory=read_tsv,
    write_memory=partial(write_tsv, delimiter=","),
    read_glossary=read_tsv_terms,
    write_glossary=partial(write_tsv_terms, delimiter=","),
)
OMEGAT = Format(name="omegat", extensions=(".utf8",), read_glossary=read_tsv_terms)
WORDFAST = Format(name="wordfast", recognises=is_wordfast, multilingual=True, read_memory=read_wordfast)
