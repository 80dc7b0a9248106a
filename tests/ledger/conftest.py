"""A real PostgreSQL on a socket of its own, and a relay that can cut connections to it."""

import glob
import os
import select
import shutil
import socket
import subprocess
import tempfile
import threading
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "s3cr3t-Pw"


class Postgres:
    def __init__(self, programs):
        self.programs = programs
        self.folder = tempfile.mkdtemp(prefix="donegate-pg-")
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        Path(self.folder, "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        login = ("-U", "team", "--pwfile=password", "-A", "scram-sha-256")
        self.run("initdb", *login, "-E", "UTF8", "--no-locale", "--no-sync", "data")
        options = f"-k {self.folder} -p 5432 -c listen_addresses= -c fsync=off"
        self.run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options, "start")

    def run(self, program, *words):
        argv = [f"{self.programs}/{program}", *words]
        subprocess.run(argv, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def url(self, name, password=PASSWORD, folder=None, user="team"):
        return f"postgresql://{user}:{password}@{quote(folder or self.folder, safe='')}/{name}"

    def sql(self, name, statement):
        import psycopg

        with psycopg.connect(self.url(name), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None


class Relay:
    """Cuts each connection once the client has sent as many bytes as the next of `budgets`."""

    def __init__(self, server, folder, budgets):
        self.folder, self.cuts = folder, 0
        self._target = f"{server.folder}/.s.PGSQL.5432"
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(f"{folder}/.s.PGSQL.5432")
        self.listener.listen()
        threading.Thread(target=self._serve, args=(budgets,), daemon=True).start()

    def _serve(self, budgets):
        for budget in budgets:
            with suppress(OSError), self.listener.accept()[0] as client:
                self._carry(client, budget)

    def _carry(self, client, budget):
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(self._target)
            while budget > 0:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(4096)):
                    return
                (server if source is client else client).sendall(data)
                budget -= len(data) if source is client else 0
            self.cuts += 1


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg")
    found = [*sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")), shutil.which("initdb")]
    if not any(found):
        pytest.skip("PostgreSQL is not installed")
    server = Postgres(os.path.dirname(next(filter(None, found))))
    yield server
    server.run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")
    shutil.rmtree(server.folder)


@pytest.fixture
def team(postgres, home, monkeypatch):
    """The name of a new database, whose URL is in the environment."""
    name = f"team_{uuid.uuid4().hex}"
    postgres.sql("postgres", f"CREATE DATABASE {name}")
    monkeypatch.setenv("DONEGATE_TEAM_URL", postgres.url(name))
    return name


@pytest.fixture
def relay(postgres):
    relays = []

    def start(budgets):
        relays.append(Relay(postgres, tempfile.mkdtemp(dir=postgres.folder), budgets))
        return relays[-1]

    yield start
    for each in relays:
        each.listener.close()
