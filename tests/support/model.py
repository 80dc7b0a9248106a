"""Random working days against the real hook, real git and real checks.

The invariant: `verified` means that every check and proof passes on exactly the tree on disk.
Also: no lock-out, no answered stop without its record, no stray process, and no write to `.git`.
"""

import errno
import json
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import psutil

from donegate import process, state
from donegate.ledger import store
from support.agent import InProcessAgent, Reply, check, gate

FILES = ("a", "b", "c")
PROOF = "grep ^good c"
ATTEMPTS = 2
FAULTS = ("kill", "full disk", "clock", "deleted state", "damaged state", "index.lock", "gc")
_SYSTEM_CALLS = ("open", "os.rename", "os.remove", "os.mkdir", "os.posix_spawn", "subprocess.Popen")


class FaultyAgent(InProcessAgent):
    """Runs one of its next hooks in a fork, where `fault` strikes at some system call."""

    fault = None
    countdown = 0

    def send(self, event, *arguments, **fields):
        self.countdown -= 1
        if not self.fault or (self.countdown > 0 and event != "Stop"):
            return super().send(event, *arguments, **fields)
        fault, self.fault = self.fault, None
        reader, writer = os.pipe()
        if not (pid := os.fork()):
            try:
                fault()
                os.write(
                    writer, json.dumps(vars(super().send(event, *arguments, **fields))).encode()
                )
            finally:
                os._exit(0)
        os.close(writer)
        with open(reader) as stream:
            answer = stream.read()
        os.waitpid(pid, 0)
        self.struck = True
        return Reply(**json.loads(answer)) if answer else Reply(0, "", "")  # as the client sees it


class Day:
    def __init__(self, repo):
        self.repo = repo
        self.tally = Counter()
        # One check has inputs of its own, one has them all and leaves a report behind.
        checks = check("grep ^good a", "a", paths=["a"]) + check("grep ^good b; echo $$ > out", "b")
        self.configs = [gate(attempts=ATTEMPTS, proofs=how) + checks for how in ("off", "required")]
        repo.commit({**dict.fromkeys(FILES, "good 0\n"), "donegate.toml": self.configs[0]})

    def play(self, seed, faults=0):
        """One sequence by two new sessions, on the tree and state that the last one left."""
        self.chance = chance = random.Random(seed)
        self.required = chance.random() < 0.3
        self.repo.write("donegate.toml", self.configs[self.required])
        agents = [FaultyAgent(self.repo), FaultyAgent(self.repo)]
        for agent in agents:
            agent.answered, agent.struck, agent.amnesia = 0, False, False
            self._prompt(agent)
        self.agents = agents
        steps = [self._edit] * 5 + [self._stop] * 2 + [self._prompt, self._commit, self._claim]
        steps += [self._persons_edit, self._subagent]
        plan = chance.choices(steps, k=chance.randint(2, 6))
        for _ in range(faults):
            plan.insert(chance.randint(0, len(plan)), self._fault)
        for step in [self._edit, *plan]:
            step(agents[chance.random() < 0.25])
        for agent in agents:
            self._finish(agent)
        self._check_records()
        self.tally["sequences"] += 1

    def _text(self):
        return f"{'good' if self.chance.random() < 0.8 else 'poor'} {self.chance.randrange(3)}\n"

    def _is_good(self, name):
        return (self.repo.path / name).read_text().startswith("good")

    def _prompt(self, agent):
        agent.prompt()
        agent.claimed = False

    def _edit(self, agent):
        poor = [name for name in FILES if not self._is_good(name)]
        agent.write(self.chance.choice(poor or FILES), self._text())

    def _persons_edit(self, _):
        self.repo.write(self.chance.choice(FILES), self._text())

    def _commit(self, agent):
        agent.bash("git add -A && git commit -qm work")

    def _claim(self, agent):
        agent.bash(PROOF)
        claim = {"did": "it", "proof": PROOF, "folder": self.repo.root}
        receipt = json.dumps({"verb": "claim", "on": ["R1"], "add": "", "claim": claim})
        answer = {"tool_response": {"stdout": f"donegate receipt: {receipt}"}}
        agent.tool("Bash", {"command": "donegate claim R1"}, lambda: ("PostToolUse", answer))
        agent.claimed = True

    def _subagent(self, agent):
        helper = agent.delegate(f"helper{self.chance.randrange(10**6)}")
        self._edit(helper)
        helper.stop()

    def _fault(self, agent):
        kind = self.chance.choice(FAULTS)
        self.tally[f"fault: {kind}"] += 1
        if kind in ("kill", "full disk", "clock"):
            after, shift = self.chance.randint(1, 90), self.chance.choice([-(10**6), 10**6])
            agent.fault = lambda: _jump_clock(shift) if kind == "clock" else _strike(kind, after)
            agent.countdown = self.chance.randint(1, 4)
        elif kind in ("index.lock", "gc"):
            (self.repo.path / ".git/index.lock").unlink(missing_ok=True)
            self.repo.sh("git gc -q --prune=now" if kind == "gc" else "touch .git/index.lock")
        else:
            self._check_records()
            files = sorted(file for file in Path(state.home()).rglob("*") if file.is_file())
            recent = sorted(files, key=os.path.getmtime)[-40:]
            if kind == "deleted state":
                shutil.rmtree(state.home())
            for file in (
                self.chance.sample(recent, min(4, len(recent))) if "damaged" in kind else ()
            ):
                file.chmod(0o600)
                file.write_bytes(self.chance.choice([b"", b"\0" * 99, file.read_bytes()[:30]]))
            for each in self.agents:
                each.answered, each.amnesia = 0, True

    def _stop(self, agent):
        git_before, faulty = _listing(self.repo.path / ".git"), agent.fault is not None
        reply = agent.stop()
        outcome = reply.outcome
        self.tally[outcome] += 1
        agent.answered += not faulty
        assert _listing(self.repo.path / ".git") == git_before
        assert "crashed" not in reply.stdout, reply
        if outcome == "verified":
            assert self._is_good("a") and self._is_good("b"), reply
            sure_of_claims = not (agent.struck or agent.amnesia)
            assert not (agent.claimed and sure_of_claims) or self._is_good("c"), reply
            assert "no claims" not in reply.notice or not (agent.claimed and sure_of_claims), reply
        assert outcome != "broken" or faulty, reply
        return outcome

    def _finish(self, agent):
        blocks = 0
        while self._stop(agent) == "block":
            blocks += 1
            assert blocks <= ATTEMPTS + 1, "locked out"
        (self.repo.path / ".git/index.lock").unlink(missing_ok=True)
        limit = time.monotonic() + 10
        while agent.struck and (strays := _strays(self.repo.root)):
            assert time.monotonic() < limit, strays

    def _check_records(self):
        entries = store.last_decisions(self.repo.root, 60)
        stops = Counter(entry.request.session for entry in entries if entry.event == "Stop")
        for agent in self.agents:
            assert stops[agent.session] >= agent.answered, "a record was lost"


def _strike(kind, after):
    calls = 0

    def audit(event, details):
        nonlocal calls
        calls += event in _SYSTEM_CALLS
        if calls < after:
            return
        if kind == "kill" and event != "os.kill":
            os.kill(os.getpid(), signal.SIGKILL)
        creates = event == "os.mkdir" or (event == "open" and details[2] & os.O_CREAT)
        if creates and isinstance(details[0], str):
            raise OSError(errno.ENOSPC, "No space left on device")

    sys.addaudithook(audit)


def _jump_clock(seconds):
    real = time.time_ns
    time.time_ns = lambda: real() + seconds * 10**9
    time.time = lambda: time.time_ns() / 10**9


def _listing(folder):
    places = [folder, folder / "objects", folder / "refs/heads"]
    return [(entry.path, entry.stat().st_mtime_ns) for each in places for entry in os.scandir(each)]


def _strays(root):
    found = psutil.process_iter(["environ", "cwd", "cmdline"])
    return [
        p.info["cmdline"]
        for p in found
        if p.info["cwd"] == root and process.MARKER in (p.info["environ"] or {})
    ]
