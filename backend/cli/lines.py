"""Standard input as lines of text, read the same way on every system."""

import codecs
import sys
from collections.abc import Iterator

from backend.errors import UserError

# Well above the longest segment, so that a file with no line breaks is refused before it fills the memory.
MAX_LINE_BYTES = 1_000_000


def read_lines() -> Iterator[str]:
    """Each line without its ending, as soon as it arrives.

    Only LF and CRLF end a line. Splitting at U+2028 or a lone CR too would put results out of step with
    what `wc -l` and `paste` count. The bytes are UTF-8 whatever the locale, with an optional byte-order mark.
    """
    number = 0
    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES + 1):
        number += 1
        where = f"Line {number} of standard input"
        if len(line) > MAX_LINE_BYTES:
            raise UserError("bad_input", f"{where} is longer than {MAX_LINE_BYTES:,} bytes.")
        if number == 1:
            line = line.removeprefix(codecs.BOM_UTF8)
        if line.endswith(b"\n"):
            line = line[:-1].removesuffix(b"\r")
        try:
            text = line.decode("utf-8")
        except UnicodeDecodeError as error:
            problem = f"byte {error.start + 1} is 0x{line[error.start]:02X}"
            raise UserError("bad_input", f"{where} is not UTF-8: {problem}. Save it as UTF-8.") from error
        if "\x00" in text:
            raise UserError("bad_input", f"{where} holds a NUL byte, as UTF-16 does. Save it as UTF-8.")
        yield text
