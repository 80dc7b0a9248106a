import csv
import io
import time
from datetime import datetime

import pytest
from support.ledger import Story, check, donegate, report, requirement

from donegate.errors import UsageError
from donegate.flags import Flag
from donegate.ledger import facts
from donegate.ledger.entry import CAUSES
from donegate.report import charts, scope

RED, UNPROVED = ("failed_check", "tests"), ("failed_proof", "R1")
WEAKENED = ("weakened_check", "F1")
FLAG = Flag(kind="test-skipped", message="test_a is skipped", fingerprint="a", id="F1", path="t.py")


def test_every_figure_of_a_small_ledger(repo):
    red, lint = check(state="failed", seconds=2), check("lint", cached=True, seconds=0.5)
    story = Story(repo.root, branch="limits").decide("started")
    for snapshot in ("aaa", "bbb", "ccc"):
        story.decide("block", RED, checks=[red, lint], seconds=3, snapshot=snapshot, changed=["x"])
    story.decide("verified", checks=[check(seconds=4), lint], requirements=[requirement(ran=True)])
    unrun = [check(name, name) for name in ("waiting", "pending", "broken")]
    Story(repo.root).decide("broken", checks=unrun, requirements=[requirement(ran=False)])
    Story(repo.root).decide("skipped")
    Story(repo.root, client="").decide("unverified", RED, checks=[red])

    figures = report(repo.path)
    assert figures["requests"] == 3
    assert {name for name, n in figures["outcomes"].items() if n} == {
        "verified",
        "broken",
        "skipped",
    }
    assert figures["unconfirmed"] == dict.fromkeys(CAUSES, 0) | {"failed_check": 1}
    names = ("runs", "check_runs", "cache_hits", "blocks", "gate_seconds", "saved_seconds")
    assert [figures[name] for name in names] == [5, 4, 4, 3, 9, 2]
    assert [
        (c["name"], c["failures"], c["mean_seconds"], c["slowest"]) for c in figures["checks"]
    ] == [
        ("tests", 3, 2.5, 4),
        ("lint", 0, 0, 0),
    ]
    (catch,) = figures["latest_catches"]
    names = ("stops", "branch", "snapshot", "changed", "fate")
    assert [catch[name] for name in names] == [3, "limits", "aaa", ["x"], "fixed"]
    assert [figures["outside_requests"][name] for name in ("requests", "runs")] == [1, 1]
    text = donegate(repo.path, "report").stdout
    assert (
        "3 requests, 5 runs of checks and proofs, 1 claim not confirmed (1 failed check), "
        "1 fully passed"
    ) in text
    assert "1 call of `donegate verify`" in text


@pytest.mark.parametrize(
    ("caught", "outcome", "later", "fate"),
    [
        (RED, "verified", {"checks": [check()]}, "fixed"),
        (RED, "unverified", {"checks": [check(state="old")]}, "fixed"),
        (RED, "verified", {"checks": [check(flaky=True)]}, "open"),
        (RED, "unverified", {"checks": [check(state="waiting"), check("lint")]}, "open"),
        (RED, "unverified", {}, "open"),
        (UNPROVED, "verified", {"requirements": [requirement()]}, "fixed"),
        (UNPROVED, "review", {"requirements": [requirement("dismissed")]}, "judged"),
        (UNPROVED, "unverified", {"requirements": [requirement("blocked")]}, "open"),
        (WEAKENED, "verified", {}, "fixed"),
        (WEAKENED, "unverified", {"checks": [check()]}, "fixed"),
        (WEAKENED, "review", {"flags": [FLAG.replace(judgment="on purpose")]}, "judged"),
        (WEAKENED, "unverified", {"checks": [check(state="failed")]}, "open"),
    ],
)
def test_only_a_later_verdict_that_shows_it_makes_a_fix(caught, outcome, later, fate):
    story = Story("/shop", post=False).decide("block", caught, flags=[FLAG])
    story.decide(outcome, **later)
    assert [row["fate"] for row in facts.rows(story.entries)["catches"]] == [fate]


def test_what_a_person_mends_afterwards_is_not_the_agents_fix():
    story = (
        Story("/shop", post=False).decide("unverified", RED).decide("verified", checks=[check()])
    )
    story.entries[-1].event = "verify"
    assert facts.rows(story.entries)["catches"][0]["fate"] == "open"


def test_a_fix_that_breaks_again_is_open():
    story = Story("/shop", post=False).decide("block", RED, checks=[check(state="failed")])
    story.decide("block", UNPROVED, checks=[check()])
    story.decide("unverified", RED, checks=[check(state="failed")])
    assert facts.rows(story.entries)["catches"][0]["fate"] == "open"


def test_flags_show_with_their_judgments_and_flaky_checks_are_named(repo):
    judged = FLAG.replace(judgment="the feature is gone")
    Story(repo.root).decide("block", flags=[FLAG]).decide("review", flags=[judged])
    Story(repo.root).decide("block", flags=[FLAG]).decide("verified", checks=[check(flaky=True)])
    figures = report(repo.path)
    assert figures["flag_fates"] == {"test-skipped": {"fixed": 1, "judged": 1, "open": 0}}
    assert figures["checks"][0]["flaky"] == 1
    assert "judgment: the feature is gone" in donegate(repo.path, "report").stdout


def test_a_repository_includes_its_worktrees_and_all_includes_the_rest(repo, tmp_path):
    repo.commit().sh("git worktree add -q ../linked")
    Story(str(tmp_path / "linked"), repository=repo.root).decide("verified")
    Story(repo.root).decide("verified")
    Story("/elsewhere").decide("verified")
    Story("/no-repository").decide("skipped")
    assert [report(place)["requests"] for place in (repo.path, tmp_path / "linked")] == [2, 2]
    assert report(repo.path, "--all") == report(tmp_path)
    assert [row["requests"] for row in report(tmp_path)["repositories"]] == [2, 1, 1]


def test_days_are_local_and_until_includes_its_day(repo, monkeypatch):
    monkeypatch.setenv("TZ", "NPT-5:45")
    for moment in ("01T23:59:59", "02T00:00:00", "02T23:59:59", "03T00:00:00"):
        started = datetime.fromisoformat(f"2025-03-{moment}+05:45").timestamp()
        Story(repo.root, started=started).decide("block", RED, checks=[check(state="failed")])
    figures = report(repo.path, "--since", "2025-03-02", "--until", "2025-03-02")
    assert (figures["requests"], figures["runs"], list(figures["days"])) == (2, 2, ["2025-03-02"])
    assert figures["unconfirmed"]["failed_check"] == figures["checks"][0]["runs"] == 2


@pytest.mark.parametrize(
    ("text", "hours"),
    [("7d", 168), ("7", 168), ("2 Weeks ago", 336), ("1.5h", 1.5), ("30min", 0.5), ("1mo", 720)],
)
def test_spans_as_people_type_them(text, hours):
    assert time.time() - scope.moment(text) == pytest.approx(hours * 3600, abs=60)


@pytest.mark.parametrize("text", ["", "3m", "5ms", "2025", "01/02/2025", "2025-13-01", "soon"])
def test_an_unclear_time_is_refused(text):
    with pytest.raises(UsageError, match="7d"):
        scope.moment(text)


@pytest.mark.parametrize(
    "words",
    ["--since 1d --until 2d", "--table flags", "--csv --json", "--limit -1", "--csv --html x"],
)
def test_contradictory_options_are_refused(repo, words):
    donegate(repo.path, "report", *words.split(), code=2)


def test_an_empty_ledger_reports_zeros(repo):
    assert "0 requests" in donegate(repo.path, "report").stdout
    assert donegate(repo.path, "report", "--csv").stdout.count("\n") == 1
    assert report(repo.path, "--html", "page.html")["runs"] == 0


def test_recorded_texts_cannot_drive_the_terminal(repo):
    flag = FLAG.replace(judgment="\x1b]0;title\x07\x9b2J\nLatest catches")
    Story(repo.root).decide("review", flags=[flag], checks=[check("\x1b[31m[bold]")])
    text = donegate(repo.path, "report").stdout
    assert "\\x1b[31m[bold]" in text and "\nLatest catches" not in text
    assert set(text).isdisjoint("\x1b\x07\x9b")


def test_csv_cells_cannot_become_formulas(repo):
    texts = [
        "=1+1",
        "+1",
        "-1",
        "@SUM(A1)",
        " =1",
        "\t=1",
        "\r=1",
        "＝1",
        "a;=1",
        'a;"=1',
        "é, a-b",
    ]
    for text in texts:
        flag = FLAG.replace(judgment=text)
        Story(repo.root, prompt=text, branch=text).decide("review", flags=[flag])
    for table in ("flags", "requests"):
        donegate(repo.path, "report", "--csv", "rows.csv", "--table", table)
        written = (repo.path / "rows.csv").read_text("utf-8-sig")
        for delimiter in ",;\t":
            rows = csv.reader(io.StringIO(written), delimiter=delimiter)
            starts = {cell.lstrip(' "')[:1] for row in rows for cell in row}
            assert starts.isdisjoint("=+-@＝")
    prompts = [row["prompt"] for row in csv.DictReader(io.StringIO(written))]
    assert (len(prompts), prompts[0], prompts[-1]) == (len(texts), "'=1+1", "é, a-b")
    assert (repo.path / "rows.csv").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("first", "unit"),
    [
        ("2025-06-01", "day"),
        ("2025-01-01", "week"),
        ("2022-01-01", "month"),
        ("1970-01-01", "year"),
    ],
)
def test_the_chart_loses_no_request_at_any_scale(first, unit):
    chart = charts.timeline({first: {"verified": 7}, "2025-06-02": {"verified": 100, "review": 1}})
    assert chart.unit == unit and len(chart.bars) <= charts.MOST_BARS + 1
    assert sum(sum(counts.values()) for _, counts in chart.bars) == 108
    assert chart.top == 120
