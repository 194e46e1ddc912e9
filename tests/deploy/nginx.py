"""Real nginx on deploy/nginx.conf, with only its ports and paths changed."""

import re
import socket
import subprocess
from contextlib import contextmanager

from tests.conftest import ROOT
from tests.processes import program, wait_until


def certificate(folder):
    options = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out certificate.pem"
    )
    subject = ["-subj", "/CN=retouche", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [program("openssl"), *options.split(), *subject], cwd=folder, check=True, capture_output=True
    )
    return str(folder / "certificate.pem")


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, ports):
    """`ports` gives the one to use for each that the file names. The logs are in `folder`."""
    text = (ROOT / "deploy" / "nginx.conf").read_text()
    text = re.sub(r"listen (?=\d+ )", "listen 127.0.0.1:", text)
    text = re.sub(rf"\b({'|'.join(map(str, ports))})\b", lambda port: str(ports[int(port[0])]), text)
    text = re.sub("/run|/var/l(og|ib)/nginx|/etc/retouche", str(folder), text)
    (folder / "nginx.conf").write_text(text)
    with subprocess.Popen([program("nginx"), "-c", folder / "nginx.conf", "-g", "daemon off;"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or _listens(ports[443]))
            assert process.poll() is None
            yield
        finally:
            process.terminate()
