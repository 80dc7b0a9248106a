"""Proofs that find the app's address in a file, with another server on the app's port."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from support.agent import InProcessAgent, check, gate
from support.waiting import wait_for

from donegate.proofs import traffic

SERVER = """\
import http.server, json

text = open("sign", "rb").read()  # once, as with code


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text)


http.server.HTTPServer(tuple(json.load(open("address.json"))), Handler).serve_forever()
"""
# Its connection ends in a reset with --reset, and then leaves no trace in the system's list.
CLIENT = """\
import json, socket, struct, sys

with socket.create_connection(tuple(json.load(open("address.json")))) as server:
    if "--reset" in sys.argv:
        server.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    server.sendall(b"GET / HTTP/1.0\\r\\n\\r\\n")
    assert b"open" in server.makefile("rb").read()
"""
PROOF = "python visit.py"


class Site:
    def __init__(self, repo, stack):
        self.repo, self.stack = repo, stack
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]

    def begin(self, run="test -s sign", start="python serve.py"):
        app = f'[app]\nstart = "{start}"\nready = "http://127.0.0.1:{self.port}/"\n'
        files = {"serve.py": SERVER, "visit.py": CLIENT, "sign": "open", "old/page": ""}
        files["address.json"] = f'["127.0.0.1", {self.port}]'
        self.repo.commit({**files, "donegate.toml": gate(proofs="required") + check(run) + app})
        self.agent = InProcessAgent(self.repo)
        self.agent.prompt()
        return self.agent

    def serve(self, *arguments, folder=None):
        time.sleep(0.05)  # the system knows a start only to the hundredth of a second
        argv = [sys.executable, "serve.py", *arguments]
        server = self.stack.enter_context(subprocess.Popen(argv, cwd=folder or self.repo.path))
        self.stack.callback(server.kill)
        wait_for(lambda: not self.repo.sh(f"curl -s 127.0.0.1:{self.port}", check=False).returncode)
        return server

    def judge(self, proof):
        self.agent.prove(proof)
        reply = self.agent.stop()
        return reply.outcome, "another server is listening" in reply.stderr


@pytest.fixture
def site(repo):
    with ExitStack() as stack:
        yield Site(repo, stack)


@pytest.mark.parametrize("proof", [PROOF, f"{PROOF} --reset"])
def test_a_pass_that_a_stale_server_gave_does_not_count(site, proof):
    agent = site.begin()
    stale = site.serve()
    agent.write("sign", "shut")
    assert site.judge(proof) == ("block", True)
    assert stale.poll() is None
    stale.kill()
    stale.wait()
    assert site.judge(proof) == ("block", False)
    agent.write("sign", "open again")
    assert site.judge(proof) == ("verified", False)


def test_nor_does_it_where_the_proof_is_a_check(site):
    agent = site.begin(run=PROOF)
    site.serve()
    agent.write("sign", "shut")
    assert site.judge(PROOF) == ("block", True)


def test_nor_where_only_part_of_the_proof_names_the_port(site):
    agent = site.begin(start=f"python -m http.server {site.port} -b 127.0.0.1")
    site.serve()
    agent.write("sign", "shut")
    assert site.judge(f"curl -f 127.0.0.1:{site.port} && {PROOF}") == ("block", True)


@pytest.mark.parametrize(("word", "outcome"), [("shut", "verified"), ("ajar", "block")])
def test_a_proof_that_leaves_the_stale_server_alone_stands_by_itself(site, word, outcome):
    agent = site.begin()
    site.serve()
    agent.write("sign", "shut")
    assert site.judge(f"grep -q {word} sign") == (outcome, False)


@pytest.mark.parametrize("proof", [PROOF, "curl -f 127.0.0.1:{}"])
def test_a_server_that_was_started_from_the_final_tree_counts(site, proof):
    site.begin().write("sign", "open late")
    site.serve()
    assert site.judge(proof.format(site.port)) == ("verified", False)
    assert not site.agent.status()["requirements"][0]["passed_before"]


@pytest.mark.parametrize("doubt", ["another folder", "another command", "a removal"])
def test_a_new_server_is_not_always_the_trees(site, tmp_path, doubt):
    agent = site.begin()
    agent.write("sign", "open late")
    site.repo.sh("git clone -q . ../copy")
    site.serve(
        *["--old"] * (doubt == "another command"),
        folder=tmp_path / "copy" if doubt == "another folder" else None,
    )
    if doubt == "a removal":
        agent.bash("git rm -qr old")
    assert site.judge(PROOF) == ("block", True)


@pytest.mark.parametrize(
    "row",
    [
        "tcp4       0      0  127.0.0.1.3000         127.0.0.1.50123        TIME_WAIT",
        "tcp6       0      0  ::1.50123              ::1.3000               ESTABLISHED",
        "  TCP    [::1]:3000             [::1]:50123            TIME_WAIT",
    ],
)
def test_other_systems_are_asked_through_netstat(repo, monkeypatch, row):
    others = (
        "tcp46      0      0  *.3000                 *.*                    LISTEN\n"
        "  TCP    0.0.0.0:3000           0.0.0.0:0              LISTENING\n"
        "  TCP    192.0.2.1:50124        192.0.2.9:3000         ESTABLISHED"
    )
    netstat = repo.write("bin/netstat", f"#!/bin/sh\necho '{others}\n{row}'\n")
    monkeypatch.setenv("PATH", f"{netstat.parent}:/usr/bin:/bin")
    monkeypatch.setattr(traffic, "sys", type("sys", (), {"platform": "darwin"}))
    assert traffic._connections() == {frozenset((3000, 50123))}
