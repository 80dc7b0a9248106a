import json
import os
import random
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from support.ledger import Story, check, donegate, report, requirement

from donegate import fastjson, state
from donegate.errors import GateError
from donegate.flags import Flag
from donegate.ledger import damage, database, fold, inbox, schema, store

ROOT = "/projects/shop"


def outcome(root=ROOT):
    found = store.last_judged(root)
    return found and found[1].outcome


def entry_count():
    return database.use(lambda db: db.execute("SELECT count(*) FROM entries").fetchone()[0])


def test_a_verdict_comes_back_as_it_was_posted():
    flag = Flag(kind="overlap", message="nul \0 and \udcff", fingerprint="f", judgment="fine")
    root = "/caf\udce9"
    story = Story(root, prompt="日本語").decide(
        "review", checks=[check(failures=["a"])], requirements=[requirement()], flags=[flag]
    )
    posted = story.request, story.entries[0].verdict
    assert fastjson.dumps(store.last_judged(root)) == fastjson.dumps(posted)
    assert inbox.waiting() == []


def test_a_skipped_request_hides_no_other_and_checkouts_are_apart():
    assert outcome() is None
    Story(ROOT).decide("skipped")
    assert outcome() == "skipped"
    Story(ROOT).decide("block")
    Story(ROOT).decide("skipped")
    Story("/projects/other").decide("verified")
    assert outcome() == "unverified"


def test_work_that_turns_out_to_be_nothing_uncovers_the_request_before():
    Story(ROOT).decide("verified")
    story = Story(ROOT).decide("started")
    assert outcome() == "unverified"
    story.decide("skipped")
    assert outcome() == "verified"


def test_a_subagents_verdict_is_not_the_requests():
    Story(ROOT).decide("started").decide("verified", final=False)
    assert outcome() == "unverified"


@pytest.mark.parametrize("fold_between", [False, True])
def test_a_clock_that_jumps_back_does_not_bring_back_an_old_verdict(monkeypatch, fold_between):
    Story(ROOT).decide("verified")
    if fold_between:
        outcome()
    monkeypatch.setattr(time, "time_ns", lambda: 10**18)
    Story(ROOT, started=1e9).decide("unverified")
    assert outcome() == "unverified"


@pytest.mark.parametrize("seed", range(4))
def test_order_of_arrival_and_repeats_change_nothing(repo, seed):
    red = ("failed_check", "tests")
    story = Story(repo.root, post=False).decide("started")
    story.decide("block", red, checks=[check(state="failed")]).decide("verified", checks=[check()])
    arrivals = story.entries * 2
    random.Random(seed).shuffle(arrivals)
    for entry in arrivals:
        inbox.post(entry)
        entry_count()
    figures = report(repo.path)
    assert (outcome(repo.root), entry_count(), figures["runs"]) == ("verified", 3, 2)
    assert figures["unconfirmed_fates"]["failed_check"] == {"fixed": 1, "judged": 0, "open": 0}


def test_32_processes_post_and_read_at_once():
    script = """if True:
        import sys
        from support.ledger import Story
        from donegate.ledger import store
        sys.stdin.read()
        for outcome in ("unverified", "review", "verified"):
            Story(sys.argv[1]).decide("started").decide(outcome)
            assert store.last_judged(sys.argv[1])[1].outcome == outcome
    """
    tests = Path(__file__).parents[1]
    processes = [
        subprocess.Popen([sys.executable, "-c", script, f"/{n}"], cwd=tests, stdin=subprocess.PIPE)
        for n in range(32)
    ]
    for process in processes:
        process.stdin.close()
    assert [process.wait() for process in processes] == [0] * 32
    assert entry_count() == 32 * 6
    assert not os.path.exists(damage.folder())


@pytest.mark.parametrize("victim", ["fold.facts.store", "fold.state.remove"])
def test_a_reader_killed_before_or_after_its_commit_loses_and_repeats_nothing(victim):
    Story(ROOT).decide("started").decide("verified")
    script = f"""if True:
        import os
        from donegate.ledger import fold, store
        {victim} = lambda *_: os._exit(9)
        store.last_judged("")
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert len(inbox.waiting()) == 2
    assert (outcome(), entry_count()) == ("verified", 2)


def test_a_hook_folds_one_batch_and_the_order_survives(monkeypatch):
    monkeypatch.setattr(fold, "BATCH", 2)
    clock = iter(range(10**18, 0, -1))
    monkeypatch.setattr(time, "time_ns", lambda: next(clock))
    for each in ("verified", "verified", "verified", "verified", "review"):
        Story(ROOT).decide(each)
    database.use(lambda db: None, in_hook=True)
    assert len(inbox.waiting()) == 3
    assert outcome() == "review"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:40],
        lambda data: b"\xff\xfe" + data,
        lambda data: b"[" * 100_000,
        lambda data: data.replace(b'"checks":[]', b'"checks":7'),
        lambda data: data.replace(b'"seconds":0', b'"seconds":NaN'),
        lambda data: data.replace(b'"outcome":"unverified"', b'"outcome":"unverxfied"'),
    ],
)
def test_a_damaged_entry_is_kept_and_said_and_lets_no_older_verdict_through(spoil, capsys):
    Story(ROOT).decide("verified")
    file = Path(inbox.file_of(Story(ROOT).decide("unverified").entries[0].id))
    spoilt = spoil(file.read_bytes())
    file.write_bytes(spoilt)
    assert outcome() == "broken"
    (kept,) = Path(damage.folder()).iterdir()
    assert kept.read_bytes() == spoilt
    assert str(kept) in capsys.readouterr().err
    outcome()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[:5000],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
        lambda data: data.replace(b'"decision":', b'"decision"!'),
        lambda data: data.replace(b'"decision":', b'"decisi\xff\xff":'),
    ],
)
def test_a_corrupt_database_is_kept_and_said(spoil, capsys):
    Story(ROOT).decide("verified")
    outcome()
    file = Path(database.file())
    spoilt = spoil(file.read_bytes())
    file.write_bytes(spoilt)
    assert outcome() is None
    (kept,) = Path(damage.folder()).iterdir()
    assert kept.read_bytes() == spoilt
    assert str(kept) in capsys.readouterr().err
    Story(ROOT).decide("review")
    assert outcome() == "review"


@pytest.mark.parametrize("cut_short", [False, True])
def test_what_can_be_read_of_a_corrupt_database_is_saved(tmp_path, cut_short):
    stories = [Story(ROOT, False, prompt=f"number {n}.").decide("verified") for n in range(300)]
    database.use(lambda db: fold.add(db, [story.entries[0] for story in stories]))
    data = Path(database.file()).read_bytes()
    page = data.index(b'"prompt":"number 150.') // 4096 * 4096
    rest = b"" if cut_short else b"\xff" * 4096 + data[page + 4096 :]
    Path(database.file()).write_bytes(data[:page] + rest)
    assert "were saved" in donegate(tmp_path, "report", "--html", "x", "--limit", 300).stderr
    assert report(tmp_path)["requests"] in (range(140, 151) if cut_short else range(280, 300))
    assert outcome() is None


def test_damage_that_a_hook_found_is_said_to_the_next_reader(capsys):
    state.write(inbox.file_of("torn"), b"{")
    database.use(lambda db: None, in_hook=True)
    assert capsys.readouterr().err == ""
    outcome()
    assert "was damaged" in capsys.readouterr().err


def test_a_newer_ledger_is_left_alone_and_the_inbox_waits():
    outcome()
    with closing(sqlite3.connect(database.file())) as db:
        db.execute("PRAGMA user_version = 999")
    before = Path(database.file()).read_bytes()
    Story(ROOT).decide("verified")
    with pytest.raises(GateError, match=r"newer donegate.*Upgrade"):
        outcome()
    assert Path(database.file()).read_bytes() == before
    assert len(inbox.waiting()) == 1


def test_a_migration_applies_whole_or_not_at_all(monkeypatch):
    Story(ROOT).decide("verified")
    outcome()
    released, step = schema.MIGRATIONS, "CREATE TABLE notes (text TEXT)"
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, f"{step}; nonsense"])
    with pytest.raises(GateError, match="nonsense"):
        outcome()
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step])
    assert outcome() == "verified"
    assert database.use(lambda db: db.execute("SELECT * FROM notes").fetchall()) == []


def test_state_is_its_owners_only():
    umask = os.umask(0)
    try:
        Story(ROOT).decide("verified")
        state.write(inbox.file_of("torn"), b"{")
        outcome()
        Story(ROOT).decide("verified")
    finally:
        os.umask(umask)
    paths = [Path(state.home()), *Path(state.home()).rglob("*")]
    assert Path(database.file()) in paths
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_why_lists_the_last_decisions_here_with_skips(repo, tmp_path):
    assert "donegate doctor" in donegate(repo.path, "why").stdout
    Story(repo.root).decide("block", reason="red \x1b[2J").decide("verified")
    Story(repo.root).decide("skipped", reason="nothing changed")
    Story(str(tmp_path.resolve())).decide("skipped", reason="no repository")
    listed = json.loads(donegate(repo.path, "why", "--json").stdout)
    assert [each["decision"] for each in listed] == ["block", "verified", "skipped"]
    assert {"time", "event", "reason"} <= listed[0].keys()
    assert "red \\x1b[2J" in donegate(repo.path, "why").stdout
    assert donegate(repo.path, "why", "-n", 1).stdout.endswith("skipped     nothing changed\n")
    assert donegate(tmp_path, "why").stdout.endswith("no repository\n")
    donegate(repo.path, "why", "-n", 0, code=2)
