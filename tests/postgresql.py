"""A real PostgreSQL of the tests' own, on loopback, with a new database for each test that asks."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.processes import free_port, required
from tm_store.memory.store import Store


class Cluster:
    def __init__(self, port):
        self._address = f"retouche@127.0.0.1:{port}"
        self._numbers = itertools.count()
        self._run("CREATE DATABASE migrated")
        Store(f"postgresql://{self._address}/migrated").close()

    @contextmanager
    def database(self, migrated=True):
        """Its URL. Copying a migrated database is quicker than migrating each."""
        name = f"test_{next(self._numbers)}"
        self._run(f"CREATE DATABASE {name}" + " TEMPLATE migrated" * migrated)
        try:
            yield f"postgresql://{self._address}/{name}"
        finally:
            self._run(f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, statement):
        with psycopg.connect(f"postgresql://{self._address}/postgres", autocommit=True) as connection:
            connection.execute(statement)


@contextmanager
def cluster():
    # Debian keeps the server's programs off the PATH.
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    pg_ctl = required(found, "PostgreSQL's pg_ctl")
    user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [pg_ctl, "--silent", "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, cwd=folder, user=user, stdout=subprocess.DEVNULL)

        port = free_port()
        control("init", "-o", "--username=retouche --auth=trust --encoding=UTF8 --locale=C --no-sync")
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        control("start", "--wait", "--log", f"{folder}/log", "-o", settings)
        try:
            yield Cluster(port)
        finally:
            control("stop", "--mode=immediate")
