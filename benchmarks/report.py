"""How long the ledger's readers take, and how much memory they need, on a large ledger.

    python benchmarks/report.py FOLDER [--requests 100000] [--checks 10]

The ledger in FOLDER is filled once, with seeded, made-up requests, through the code that folds
real entries in. Each command then runs as a process of its own. Needs a POSIX system.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from donegate import state
from donegate.config import Retention
from donegate.flags import Flag
from donegate.ledger import database, fold, upkeep
from donegate.ledger.entry import Catch, CheckResult, Entry, Request, RequirementResult, Verdict

PROMPTS = (
    "Add rate limiting to the login endpoint: 429 after five tries in a minute",
    "Rename the billing flag and update every caller",
    "Fix the date picker so that it closes on Escape",
    "Write an audit row whenever an invoice is voided",
)
CHECKS = ("tests", "types", "lint", "build")
RULES = ("test-skipped", "assertion-removed", "check-narrowed")
FAILURE = "FAILED tests/test_limit.py::test_sixth_try - assert 200 == 429\n" * 12
COMMANDS = ("report", "report --json", "report --html page.html", "report --csv rows.csv", "why")


def story(chance: random.Random, request: Request, checks: int) -> Iterator[Entry]:
    """One request: skipped, or passed at once, or blocked first."""
    sequence = iter(range(10))

    def entry(decision: str, verdict: Verdict, *catches: Catch) -> Entry:
        number = next(sequence)
        return Entry(
            id=f"{request.id}-{number}",
            time=request.started + 40 * number,
            request=request,
            event="Stop",
            decision=decision,
            reason=verdict.summary,
            seconds=max((c.seconds for c in verdict.checks if not c.cached), default=0.02),
            verdict=verdict,
            final=True,
            sequence=number,
            catches=catches,
        )

    if chance.random() < 0.15:
        yield entry("skipped", Verdict(outcome="skipped", summary="nothing changed"))
        return
    yield entry("started", Verdict(outcome="unverified", summary="the turn has not ended"))
    results = [
        CheckResult(
            name=name,
            command=f"make {name}",
            state="passed",
            passed=True,
            cached=chance.random() < 0.3,
            seconds=chance.uniform(1, 9) / (1 + place),
        )
        for place, name in enumerate([*CHECKS, *(f"package-{n}" for n in range(checks))][:checks])
    ]
    proof = RequirementResult(
        id="R1", text=request.prompt, state="proved", did="done", proof="pytest -q", ran=True
    )
    green = Verdict(
        outcome="verified",
        summary=f"{checks} checks, 1 of 1 requirements",
        checks=results,
        requirements=[proof],
        snapshot=f"{chance.getrandbits(160):040x}",
        changed=["src/limit.py", "tests/test_limit.py"],
    )
    red, luck = green.replace(outcome="unverified", summary="1 item is red"), chance.random()
    if luck < 0.25:
        failed = results[0].replace(state="failed", passed=False, cached=False, output=FAILURE)
        red = red.replace(checks=[failed, *results[1:]])
        yield entry("block", red, Catch(cause="failed_check", subject=failed.name, detail="429"))
    elif luck < 0.4:
        red = red.replace(requirements=[proof.replace(state="failed", output=FAILURE)])
        yield entry("block", red, Catch(cause="failed_proof", subject="R1"))
    elif luck < 0.5:
        flag = Flag(kind=chance.choice(RULES), message="test_sixth_try", fingerprint="f", id="F1")
        red = red.replace(flags=[flag])
        yield entry("block", red, Catch(cause="weakened_check", subject="F1"))
        if chance.random() < 0.4:
            green = green.replace(outcome="review", flags=[flag.replace(judgment="as asked")])
    last = red if luck < 0.5 and chance.random() < 0.1 else green
    yield entry(last.outcome, last)


def fill(root: str, requests: int, checks: int) -> None:
    chance, now = random.Random(1), time.time()
    starts = sorted(now - chance.uniform(0, 365 * 86400) for _ in range(requests))
    for first in range(0, requests, 2000):
        batch = [
            Request(
                id=f"{int(started * 1e9):016x}{chance.getrandbits(32):08x}",
                started=started,
                checkout=root,
                repository=root,
                branch="main",
                client="claude",
                prompt=chance.choice(PROMPTS),
            )
            for started in starts[first : first + 2000]
        ]
        entries = chain.from_iterable(story(chance, request, checks) for request in batch)
        database.use(lambda db, entries=entries: fold.add(db, entries))


def measure(command: str, root: str) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the peak of memory in MB."""
    start = time.perf_counter()
    argv = [sys.executable, "-m", "donegate", *command.split()]
    process = subprocess.Popen(argv, cwd=root, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"donegate {command} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def idle_upkeep() -> float:
    start = time.perf_counter()
    upkeep.run_if_due(Retention(), lambda root: None)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--checks", type=int, default=10, help="in each judged request")
    args = parser.parse_args()
    root = str(args.folder.resolve() / "repository")
    os.environ["DONEGATE_HOME"] = str(args.folder.resolve() / "state")
    if not os.path.exists(database.file()):
        subprocess.run(["git", "init", "-q", root], check=True)
        fill(root, args.requests, args.checks)
        # A child's peak of memory starts at its parent's size, so measure from a fresh process.
        os.execv(sys.executable, [sys.executable, *sys.argv])
    print(f"ledger: {state.signature(database.file())[0] / 2**20:.0f} MB; medians of 5 runs")
    for command in COMMANDS:
        runs = [measure(command, root) for _ in range(5)]
        wall, cpu, megabytes = map(statistics.median, zip(*runs, strict=True))
        print(f"{command:26} {wall:5.2f} s  {cpu:5.2f} s CPU  {megabytes:4.0f} MB")
    idle = statistics.median(idle_upkeep() for _ in range(101))
    print(f"upkeep with nothing to do: {idle * 1000:.3f} ms")


if __name__ == "__main__":
    main()
