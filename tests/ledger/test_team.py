import json
import os
import shutil
import subprocess
import sys

import pytest
from support.ledger import Story, check, donegate, report, requirement
from support.repo import Repo

from donegate import state
from donegate.flags import Flag
from donegate.ledger import database, sync
from donegate.ledger.team import ConnectionLostError
from donegate.report import naming

RED = ("failed_check", "tests")


def fill(root, count):
    for number in range(count):
        story = Story(root, started=1.7e9 + 5000 * number, branch="main")
        story.decide("block", RED, checks=[check(state="failed", seconds=1.5)], seconds=2)
        story.decide("verified", checks=[check(seconds=0.25), check("lint", cached=True)])


def pushed(folder, *words):
    return json.loads(donegate(folder, "sync", "--json", *words).stdout)["pushed"]


def everything(postgres, team):
    tables = ("entries", "requests", "checks", "catches", "flags", "progress")
    return str([postgres.sql(team, f"SELECT * FROM donegate.{table}") for table in tables])


def test_the_team_report_equals_the_local_one(repo, team, tmp_path):
    fill(repo.root, 30)
    flag = Flag(kind="overlap", message="100% \0 ? \udcff", fingerprint="f", id="F1", judgment="ok")
    Story(repo.root).decide("review", ("overlap_flag", "F1"), flags=[flag], changed=["a", "b"])
    Story(repo.root, client="").decide("verified", checks=[check()])
    assert pushed(repo.path, "--with-text") == 32
    for words in ((), ("--since", "2023-11-15", "--until", "2023-11-15"), ("--all",)):
        local = json.dumps(report(repo.path, *words), ensure_ascii=False)
        shared = report(repo.path, "--team", *words)
        assert shared["requests"] > 0
        assert shared == json.loads(local.replace(repo.root, repo.path.name))
    rows = donegate(repo.path, "report", "--csv").stdout.replace(repo.root, repo.path.name)
    assert donegate(repo.path, "report", "--csv", "--team").stdout == rows
    donegate(repo.path, "report", "--team", "--html", tmp_path / "team.html")
    assert (tmp_path / "team.html").read_text().count('class="story"') == 31


def test_only_what_is_new_is_pushed_and_a_request_is_counted_once(repo, team):
    assert pushed(repo.path) == 0
    fill(repo.root, 3)
    story = Story(repo.root).decide("block", RED, checks=[check(state="failed")])
    assert [pushed(repo.path), pushed(repo.path)] == [4, 0]
    story.decide("verified", checks=[check()])
    assert [pushed(repo.path), pushed(repo.path, "--again")] == [1, 4]
    figures = report(repo.path, "--team")
    assert (figures["requests"], figures["outcomes"]["verified"], figures["runs"]) == (4, 4, 8)
    assert figures["unconfirmed_fates"]["failed_check"]["fixed"] == 4


def test_other_repositories_stay_at_home_unless_asked(repo, postgres, team, tmp_path):
    fill("/projects/private", 2)
    fill(repo.root, 1)
    assert "--all" in donegate(tmp_path, "sync", code=2).stderr
    assert pushed(repo.path) == 1
    assert "private" not in everything(postgres, team)
    assert pushed(repo.path, "--all") == 2


def test_texts_stay_at_home_unless_asked_and_can_be_taken_back(repo, postgres, team):
    text, place = "confidential", "/home/somewhere"
    texts = dict.fromkeys(("note", "output"), text) | {"log": place}
    Story(repo.root, prompt=text).decide(
        "review",
        reason=text,
        summary=text,
        checks=[check(command=text, failures=[text], old_failures=[text], **texts)],
        requirements=[requirement(text=text, did=text, proof=text, expect=[text], **texts)],
        flags=[Flag(kind="overlap", message=text, fingerprint="f", judgment=text, crop=place)],
    )
    pushed(repo.path)
    assert text not in everything(postgres, team)
    assert report(repo.path, "--team")["flag_fates"]["overlap"]["judged"] == 1
    assert [pushed(repo.path, "--with-text"), pushed(repo.path)] == [1, 0]
    stored = everything(postgres, team)
    assert text in stored and place not in stored and str(repo.path.parent) not in stored
    pushed(repo.path, "--again")
    assert text not in everything(postgres, team)


def test_many_machines_at_once_meet_under_one_name(postgres, team, tmp_path, monkeypatch):
    remotes = ["git@git.invalid:Acme/shop.git", "https://dev:t0ken@git.invalid/acme/shop"]
    machines = []
    for number in range(8):
        clone = Repo(tmp_path / f"clone{number}")
        clone.sh(f"git remote add origin {remotes[number % 2]}")
        monkeypatch.setenv("DONEGATE_HOME", str(tmp_path / f"state{number}"))
        fill(clone.root, 10)
        machines += [dict(os.environ)] * 2  # and each one twice
    argv = [sys.executable, "-m", "donegate", "sync", "--all"]
    processes = [subprocess.Popen(argv, env=env, cwd=tmp_path) for env in machines]
    assert [process.wait() for process in processes] == [0] * 16
    figures = report(clone.path, "--team")
    assert (figures["requests"], figures["runs"]) == (80, 160)
    assert [row["repository"] for row in figures["repositories"]] == ["git.invalid/acme/shop"]
    assert "t0ken" not in everything(postgres, team)


def test_a_cut_connection_is_taken_up_where_it_stopped(repo, postgres, team, relay, monkeypatch):
    monkeypatch.setattr(sync, "BATCH", 10)
    fill(repo.root, 40)
    flaky = relay([30_000] + [1500] * sync.RECONNECTS)
    with pytest.raises(ConnectionLostError, match="Nothing is lost"):
        sync.Push(naming.team_name, False, False).run(postgres.url(team, folder=flaky.folder), None)
    partial = report(repo.path, "--team")
    assert 0 < partial["requests"] < 40 and partial["runs"] == 2 * partial["requests"]

    flaky, push = relay([33_333] * 40), sync.Push(naming.team_name, False, False)
    push.run(postgres.url(team, folder=flaky.folder), None)
    assert flaky.cuts > 1 and len(push.requests) == 40 - partial["requests"]
    figures = report(repo.path, "--team")
    assert (figures["requests"], figures["runs"], figures["blocks"]) == (40, 80, 40)


def test_a_ledger_restored_from_a_copy_skips_nothing(repo, team, tmp_path):
    fill(repo.root, 2)
    pushed(repo.path)
    shutil.copy(database.file(), tmp_path / "copy")
    fill(repo.root, 3)
    pushed(repo.path)
    shutil.copy(tmp_path / "copy", database.file())
    fill(repo.root, 4)
    pushed(repo.path)
    state.remove(database.file())
    fill(repo.root, 1)
    pushed(repo.path)
    assert report(repo.path, "--team")["requests"] == 10


def test_a_reader_needs_no_right_to_write(repo, postgres, team):
    assert "donegate sync" in donegate(repo.path, "report", "--team", code=4).stderr
    fill(repo.root, 1)
    pushed(repo.path)
    postgres.sql(team, f"CREATE ROLE {team} LOGIN PASSWORD 'reads' IN ROLE pg_read_all_data")
    url = postgres.url(team, "reads", user=team)
    assert report(repo.path, "--team", "--url", url)["requests"] == 1
    assert (
        "permission denied" in donegate(repo.path, "sync", "--again", "--url", url, code=4).stderr
    )


def test_a_newer_team_database_is_left_alone(repo, postgres, team):
    pushed(repo.path)
    postgres.sql(team, "INSERT INTO donegate.format VALUES (999)")
    fill(repo.root, 1)
    assert "newer donegate" in donegate(repo.path, "sync", code=4).stderr
    assert postgres.sql(team, "SELECT * FROM donegate.requests") == []


@pytest.mark.parametrize(
    ("password", "code"),
    [("hunter-two", 4), ("hunter%zztwo", 2), ("hunter/two", 2), ("hunter@two", 2), ("1/hunter", 2)],
)
def test_the_password_is_never_printed(repo, postgres, team, password, code):
    url = postgres.url(team, password)
    calls = [(("sync", "--url", url), code), (("sync", url), 2), (("report", "--team", url), 2)]
    for words, expected in calls:
        done = donegate(repo.path, *words, code=expected)
        assert "hunter" not in done.stdout + done.stderr and "two" not in done.stderr


def test_without_a_url_the_variable_is_named(repo):
    assert "DONEGATE_TEAM_URL" in donegate(repo.path, "sync", code=2).stderr


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://git.invalid/acme/shop.git/", "git.invalid/acme/shop"),
        ("https://dev:p@ss/w:rd@git.invalid:8443/acme/shop?token=1", "git.invalid/acme/shop"),
        ("ssh://git@git.invalid:2222/acme/shop.git", "git.invalid/acme/shop"),
        ("git.invalid:acme/shop", "git.invalid/acme/shop"),
        ("https://dev:secret@git.invalid", "git.invalid"),
        ("/srv/git/shop.git", "shop"),
        ("file:///srv/git/shop/.git", "shop"),
    ],
)
def test_remotes_are_named_without_credentials(url, name):
    assert naming.name_in(url) == name
