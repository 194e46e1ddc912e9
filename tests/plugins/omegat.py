"""The real OmegaT, run without its window by Driver.java."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote_plus

from tests.processes import free_port, program

# A short run is much cheaper without the optimising compiler.
LIGHT_JAVA = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}

# Every other machine translator is off unless a preference turns it on.
PREFERENCES = """<?xml version="1.0" encoding="UTF-8" ?>
<omegat><preference version="1.0">
<automatically_check_version>false</automatically_check_version>
</preference></omegat>
"""

PROJECT = """<?xml version="1.0" encoding="UTF-8" ?>
<omegat><project version="1.0">
<source_dir>__DEFAULT__</source_dir><target_dir>__DEFAULT__</target_dir><tm_dir>__DEFAULT__</tm_dir>
<glossary_dir>__DEFAULT__</glossary_dir><dictionary_dir>__DEFAULT__</dictionary_dir>
<source_lang>EN-US</source_lang><target_lang>FR-FR</target_lang><sentence_seg>false</sentence_seg>
</project></omegat>
"""


def write_project(folder, *paragraphs):
    """A project of one HTML file, whose markup OmegaT's own filter turns into tags."""
    for name in ("source", "target", "tm", "glossary", "dictionary", "omegat"):
        (folder / name).mkdir(parents=True)
    (folder / "omegat.project").write_text(PROJECT)
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    page = f'<html><head><meta charset="utf-8"></head><body>{body}</body></html>'
    (folder / "source" / "manual.html").write_text(page, encoding="utf-8")
    return folder


class OmegaT:
    def __init__(self, process, log):
        self._process, self.log = process, log

    def do(self, *words):
        print(*(quote(str(word)) for word in words), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        assert answer, self.log.read_text()[-1500:]
        return [unquote_plus(word) for word in answer.split()]

    def prefer(self, **preferences):
        for name, value in preferences.items():
            self.do("prefer", name, value)

    def choose(self, *memories, send_to=""):
        self.do("choose", send_to, *memories)

    def pane(self, number):
        """The text and its caption, or nothing."""
        self.do("activate", number)
        return self.do("pane")

    def translate(self, number, target, automatic=""):
        """Types in an entry, and has not yet left it."""
        self.do("activate", number)
        self.do("commit", target, automatic)


@contextmanager
def started(jar, configuration):
    (configuration / "omegat.prefs").write_text(PREFERENCES)
    log = configuration / "output.txt"
    command = [
        program("java"),
        "-Djava.awt.headless=true",
        f"-Duser.home={configuration}",
        # A proxy that is not there, with no exception for loopback: a call that used it would fail.
        *("-Dhttp.proxyHost=127.0.0.1", f"-Dhttp.proxyPort={free_port()}", "-Dhttp.nonProxyHosts="),
        *("-cp", jar, Path(__file__).with_name("Driver.java"), configuration),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stderr=errors, env=os.environ | LIGHT_JAVA, **pipes) as process,
    ):
        try:
            yield OmegaT(process, log)
        finally:
            process.kill()
