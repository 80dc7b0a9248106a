import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.ledger import Story, check, donegate, report
from support.repo import Repo

from donegate import session, state
from donegate.config import Retention
from donegate.events import Event, Host
from donegate.ledger import database, inbox, store, upkeep
from donegate.session import base as bases
from donegate.session import trust
from donegate.session.request import mark_latest
from donegate.tree import content, snapshot

DAY = 86400


def age(path, days):
    moment = time.time() - days * DAY
    for each in (Path(path), *Path(path).rglob("*")):
        os.utime(each, (moment, moment), follow_symlinks=False)


def put(root, name, days, size=10):
    file = Path(state.checkout_path(root, name))
    state.write(str(file), b"x" * size)
    age(file, days)
    return file


def begin(repo, name="one"):
    """A request that has taken its base."""
    journal = session.make_current(session.Journal(name, state.unique_name()))
    mark_latest(repo.root, journal)
    trust.grant(repo.root)
    event = Event(kind="before_tool", name="", client="", session=name, cwd=repo.root, host=Host())
    return journal, bases.record(journal, repo.root, event, too_late=False).tree


def prune(folder, *words, code=0):
    return json.loads(donegate(folder, "prune", "--json", *words, code=code).stdout)


def configure(repo, retention=""):
    repo.commit({"donegate.toml": f'[[check]]\nname = "t"\nrun = "true"\n[retention]\n{retention}'})
    state.write(state.checkout_path(repo.root, "root"), os.fsencode(repo.root))
    return repo


@pytest.fixture
def repo(repo):
    return configure(repo)


def test_old_files_go_and_what_is_not_a_cache_stays(repo):
    names = ("logs/a.log", "crops/a.png", "passes/a", "passes/a.results", "old-runs/a.json")
    old = [put(repo.root, name, 31) for name in names]
    kept = [put(repo.root, "logs/b.log", 29), put(repo.root, "judgments", 400)]
    assert prune(repo.path)["kinds"] == {"logs": 10, "crops": 10, "caches": 30}
    assert [file.exists() for file in old + kept] == [False] * 5 + [True] * 2


def test_over_the_size_the_oldest_go_first(repo):
    configure(repo, "megabytes = 1")
    logs = [put(repo.root, f"logs/{days}.log", days, 400_000) for days in (1, 2, 3, 4)]
    prune(repo.path)
    assert [file.exists() for file in logs] == [True, True, False, False]


def test_each_checkout_keeps_to_its_own_config(repo, tmp_path):
    configure(repo, "days = 2")
    patient = configure(Repo(tmp_path / "patient"), "days = 365")
    broken = configure(Repo(tmp_path / "broken"), "days = ")
    logs = [put(each.root, "logs/a.log", 100) for each in (repo, patient, broken)]
    assert broken.root in prune(repo.path, code=4)["problems"][0]
    assert [file.exists() for file in logs] == [False, True, True]


def test_long_texts_go_and_every_figure_stays(repo):
    red = check(state="failed", output="first line\n" + "x" * 500_000, seconds=2)
    for days in (40, 1):
        story = Story(repo.root, started=time.time() - days * DAY, prompt="p" * 5000)
        story.decide("block", ("failed_check", "tests"), checks=[red])
    before, size = report(repo.path), os.path.getsize(database.file())
    prune(repo.path)
    old, new = (entry.verdict.checks[0].output for entry in store.last_decisions(repo.root, 2))
    assert old.startswith("first line") and old.endswith("(pruned)") and new == red.output
    assert os.path.getsize(database.file()) < size - 450_000
    assert prune(repo.path, "--megabytes", 0.1)["kinds"].keys() == {"long texts"}
    assert prune(repo.path, "--days", 0)["freed"] == 0
    assert report(repo.path) == before


def test_a_running_request_keeps_its_base_whatever_the_limits(repo):
    repo.write("deep/er/draft.txt", "at the base")
    journal, base = begin(repo)
    repo.write("deep/er/draft.txt", "a passing state")
    passing = snapshot.take(repo.root)
    repo.write("deep/er/draft.txt", "now")
    repo.write("other.txt", "untouched since")
    snapshot.take(repo.root)
    age(state.home(), 90)
    journal.add("wrote")
    assert prune(repo.path, "--days", 0, "--megabytes", 0)["kinds"].keys() == {"snapshots"}
    assert content.read_file(repo.root, base, "deep/er/draft.txt") == b"at the base"
    assert content.read_file(repo.root, passing, "deep/er/draft.txt") is None
    repo.write("deep/er/draft.txt", "later")
    assert content.read_file(repo.root, snapshot.take(repo.root), "other.txt") == b"untouched since"


def test_a_quiet_session_keeps_its_last_base_until_it_expires(repo):
    snapshot.take(repo.root)  # the kept index holds on to its own tree
    repo.write("draft.txt", "first request")
    _, first = begin(repo)
    repo.write("draft.txt", "interrupted request")
    journal, last = begin(repo)
    repo.write("draft.txt", "now")
    now = snapshot.take(repo.root)
    age(state.home(), 10)
    prune(repo.path)
    assert content.read_file(repo.root, first, "draft.txt") is None
    assert content.read_file(repo.root, last, "draft.txt") == b"interrupted request"
    age(state.home(), 31)
    prune(repo.path)
    assert not os.path.exists(journal.folder)
    assert not os.path.exists(state.checkout_path(repo.root, "objects"))
    assert snapshot.take(repo.root).id == now.id


def test_snapshots_over_the_size_go_with_the_bases_that_need_them(repo):
    repo.write("big.bin", os.urandom(2**21))
    journal, _ = begin(repo)
    age(state.home(), 2)
    with state.Lock(state.checkout_path(repo.root, "index.guard")):
        assert "snapshots" not in prune(repo.path, "--megabytes", 1)["kinds"]
    assert prune(repo.path, "--megabytes", 1)["kinds"]["snapshots"] > 2**21
    assert not journal.has_base(repo.root, session.MAIN)


def test_the_state_of_a_deleted_checkout_goes_once_its_sessions_are_quiet(repo, tmp_path):
    begin(repo)
    Story(repo.root).decide("verified")
    shutil.rmtree(repo.path)
    prune(tmp_path)
    assert os.path.exists(state.checkout_path(repo.root))
    age(state.home(), 2)
    prune(tmp_path)
    assert not os.path.exists(state.checkout_path(repo.root))
    assert report(tmp_path)["requests"] == 1


def test_links_are_not_followed_and_damaged_files_are_kept(repo, tmp_path):
    precious = tmp_path / "elsewhere/precious.txt"
    state.write(str(precious), b"x")
    os.symlink(precious.parent, state.checkout_path(repo.root, "crops"))
    os.symlink(precious.parent, state.make_folder(state.checkout_path(repo.root, "logs")) + "/l")
    state.write(state.path("damaged", "ledger.db"), b"x")
    age(precious, 90)
    age(state.home(), 90)
    prune(repo.path)
    assert precious.exists() and os.path.exists(state.path("damaged", "ledger.db"))


@pytest.mark.parametrize("words", [("--days", "-1"), ("--megabytes", "nan"), ("--days", "x")])
def test_bad_limits_are_refused(repo, words):
    donegate(repo.path, "prune", *words, code=2)


def tick(monkeypatch=None, days=0):
    if days:
        later = time.time() + days * DAY
        monkeypatch.setattr(time, "time", lambda: later)
    upkeep.run_if_due(Retention(), snapshot.forget)


def test_upkeep_prunes_once_a_day(repo, monkeypatch):
    tick()
    log = put(repo.root, "logs/a.log", 40)
    tick(monkeypatch, 0.9)
    assert log.exists()
    tick(monkeypatch, 0.2)
    assert not log.exists()
    log = put(repo.root, "logs/a.log", 40)
    tick(monkeypatch, 0.9)
    assert log.exists()


def test_a_clock_that_jumps_ahead_takes_no_base_away(repo, monkeypatch):
    journal, _ = begin(repo)
    tick()
    tick(monkeypatch, 400)
    assert journal.has_base(repo.root, session.MAIN)


def test_upkeep_folds_a_full_inbox_but_waits_for_nobody(repo, monkeypatch):
    tick()
    for _ in range(upkeep.INBOX_LIMIT + 1):
        Story(repo.root).decide("skipped")
    with state.Lock(state.path("ledger.lock")), monkeypatch.context() as patch:
        patch.setattr(time, "sleep", pytest.fail)
        tick()
    assert len(inbox.waiting()) > upkeep.INBOX_LIMIT
    tick(monkeypatch, 0.01)
    assert inbox.waiting() == []


def test_upkeep_never_raises(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("DONEGATE_HOME", str(tmp_path / "file"))
    tick()
    assert (tmp_path / "file").read_bytes() == b""


def test_idle_upkeep_loads_nothing_costly(repo):
    Story(repo.root).decide("verified")
    script = """if True:
        import sys
        from donegate.ledger import upkeep
        for _ in range(2):
            upkeep.run_if_due(None, None)
        print(*sys.modules)
    """
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "donegate.ledger.upkeep" in loaded
    assert {"sqlite3", "typing", "donegate.ledger.database"}.isdisjoint(loaded)
