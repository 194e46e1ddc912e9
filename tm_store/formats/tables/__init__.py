"""Memories and glossaries as rows and columns: delimited text, workbooks, Wordfast and line-aligned text."""

from functools import partial

from tm_store.formats.base import Format
from tm_store.formats.tables.terms import read_tsv_terms, read_xlsx_terms, write_tsv_terms, write_xlsx_terms
from tm_store.formats.tables.units import read_tsv, read_xlsx, write_tsv, write_xlsx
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
XLSX = Format(
    name="xlsx",
    extensions=(".xlsx", ".xlsm"),
    read_memory=read_xlsx,
    write_memory=write_xlsx,
    read_glossary=read_xlsx_terms,
    write_glossary=write_xlsx_terms,
)
OMEGAT = Format(name="omegat", extensions=(".utf8",), read_glossary=read_tsv_terms)
WORDFAST = Format(name="wordfast", recognises=is_wordfast, multilingual=True, read_memory=read_wordfast)
