"""Excel workbooks.

They are read and written here rather than by openpyxl, which cuts a long cell short without a word, garbles
the escape `_x005F_`, and walks every empty row that a sheet declares.
"""

from tm_store.formats.xlsx.memory import read_xlsx, write_xlsx

__all__ = ["read_xlsx", "write_xlsx"]
