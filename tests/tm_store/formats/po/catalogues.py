"""Small gettext catalogues, and gettext's own verdict on them."""

import subprocess

from tests.processes import program

TWO_FORMS = "Plural-Forms: nplurals=2; plural=(n > 1);"
FILES = '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\n'


def header(*fields, charset="UTF-8"):
    lines = [f"Content-Type: text/plain; charset={charset}", *fields]
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{line}\\n"\n' for line in lines) + "\n"


def msgfmt(content, *options):
    """The compiled catalogue. It fails the test unless `--check` accepts the file."""
    command = [program("msgfmt"), "--check", *options, "-o", "-", "-"]
    done = subprocess.run(command, input=content, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout
