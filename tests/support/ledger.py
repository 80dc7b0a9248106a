"""Entries as the gate would post them, and the commands that read them."""

import json
import subprocess
import sys
import time

from donegate import state
from donegate.ledger import inbox
from donegate.ledger.entry import Catch, CheckResult, Entry, Request, RequirementResult, Verdict


class Story:
    """One request. Each decision is posted, unless `post` is false."""

    def __init__(self, root, post=True, **fields):
        defaults = {"id": state.unique_name(), "started": time.time(), "client": "claude"}
        self.request = Request(**{"checkout": root, "repository": root, **defaults, **fields})
        self.entries, self._post = [], post

    def decide(self, decision, *caught, final=True, seconds=0, reason="because", **verdict):
        outcome = "unverified" if decision in ("block", "started") else decision
        entry = Entry(
            id=state.unique_name(),
            time=self.request.started,
            request=self.request,
            event="Stop",
            decision=decision,
            reason=reason,
            seconds=seconds,
            verdict=Verdict(**{"outcome": outcome, "summary": f"{outcome} here", **verdict}),
            final=final,
            sequence=len(self.entries),
            catches=[Catch(cause=cause, subject=subject) for cause, subject in caught],
        )
        self.entries.append(entry)
        if self._post:
            inbox.post(entry)
        return self


def check(name="tests", state="passed", **fields):
    defaults = {"command": "pytest", "passed": state == "passed"}
    return CheckResult(name=name, state=state, **{**defaults, **fields})


def requirement(state="proved", **fields):
    return RequirementResult(state=state, **{"id": "R1", "text": "the work", **fields})


def donegate(folder, *words, code=0):
    argv = [sys.executable, "-m", "donegate", *map(str, words)]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=200)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def report(folder, *words):
    return json.loads(donegate(folder, "report", "--json", *words).stdout)
