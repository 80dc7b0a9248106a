import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from PIL import Image
from visual.cases import notice

from donegate.errors import GateError, UsageError
from donegate.visual import browser, visit

FORM = """<form onsubmit="event.preventDefault(); setTimeout(() => out.textContent =
`Booked ${seats.value} seats on ${deck.value} for $5.99`, 300)">
<label>Seats <input id=seats></label>
<select id=deck><option>lower<option>upper</select><button>Book now!</button></form>
<p id=out>Empty</p>
<p style="opacity: 0">Sold out</p><a href=/500>Timetable</a> <a href=/few target=_blank>Help</a>
<button onclick="missing()">Cancel</button><button onclick="for (;;);">Freeze</button>"""
PAGES = {
    "/": notice(extra=FORM),
    "/few": "<p>Count: 1",
    "/throws": notice(extra="<script>Promise.reject(new TypeError('no tides'))</script>"),
    "/lost-script": notice(extra="<script src=/404></script>"),
    "/broken-api": notice(extra="<script>fetch('/500')</script>"),
    "/signed-out": notice(extra="<img src=/404><script>fetch('/401')</script>"),
    "/stuck": notice(extra="<img src=/hang>"),
    "/clock": notice(extra="<p id=t></p><script>setInterval(() => t.append('.'), 50)</script>"),
    "/late": """<script>fetch('/few').then(() => setTimeout(() => document.body.innerHTML =
        '<p style="line-height:.3; width:9em">The first boat sails at six today', 50))</script>""",
}


@pytest.fixture(scope="module")
def site():
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/hang":
                over.wait()
                return
            self.send_response(int(self.path[1:]) if self.path[1:].isdigit() else 200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(PAGES.get(self.path, notice()).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        over.set()
        server.shutdown()


@pytest.fixture
def open_visit(chromium, site):
    def start(path, *steps, timeout=20, allowed=()):
        plan = visit.Plan(
            url=site + path,
            steps=[(action, values) for action, *values in steps],
            timeout=timeout,
            pixel_ratio=1,
            dark=False,
            full_page=False,
            allowed_statuses=allowed,
        )
        return visit.Visit(chromium, plan, (700, 600))

    return start


def test_steps_run_in_order_at_each_viewport(donegate, site, tmp_path):
    result = donegate(
        *("page", site, "--json", "--screenshot", "shots/b.png"),
        *("--viewport", "800x600", "--viewport", "390x844"),
        *("--fill", "Seats", "2", "--press", "Enter", "--expect-text", "2 seats on lower"),
        *("--fill", "#seats", "3", "--select", "#deck", "upper", "--click", "Book now!"),
        *("--expect-text", "3 seats on upper", "--expect-no-text", "Empty"),
    )
    assert result.returncode == 0, result.stderr
    assert [each["verdict"] for each in result.objects] == ["clean", "clean"]
    sizes = {file.name: Image.open(file).size for file in (tmp_path / "shots").iterdir()}
    assert sizes == {"b.png": (800, 600), "b-390x844.png": (390, 844)}


def test_an_overlap_exits_3_and_names_its_crop(donegate, tmp_path):
    (tmp_path / "é #1.html").write_text(notice(gap=-48))
    result = donegate("page", "é #1.html")
    assert result.returncode == 3, result.stderr
    assert Image.open(result.stdout.split("look at ")[1].strip()).width > 300


@pytest.mark.parametrize(
    ("path", "steps", "complaint"),
    [
        ("/404", [], "loading the page: HTTP 404"),
        ("/throws", [], "uncaught TypeError: no tides"),
        ("/lost-script", [], "HTTP 404"),
        ("/broken-api", [], "HTTP 500"),
        ("/", [("click", "Timetable")], "--click Timetable: HTTP 500"),
        ("/", [("click", "Cancel")], "--click Cancel: uncaught ReferenceError"),
    ],
)
def test_errors_fail_the_visit(open_visit, path, steps, complaint):
    with pytest.raises(GateError, match=complaint):
        open_visit(path, *steps).run()


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [("21 seats", True), ("1 seats", False), ("for $5", False), ("99", False), ("Sold out", False)],
)
def test_expected_text_must_be_whole_and_visible(show, text, is_shown):
    page = show("<p>21\n<b>seats</b> for $5.99<p style='opacity: 0'>Sold out")
    if is_shown:
        visit.steps.perform(page, "expect-text", [text], 0)
    with pytest.raises(GateError, match="show"):
        visit.steps.perform(page, "expect-no-text" if is_shown else "expect-text", [text], 0)


def test_a_target_that_is_not_there_fails(show):
    with pytest.raises(GateError, match="nothing visible"):
        visit.steps.perform(show("<button hidden>Pay (2)</button>"), "click", ["Pay (2)"], 0)


def test_ordinary_refusals_and_lost_images_only_warn(open_visit):
    signed_out = open_visit("/signed-out")
    assert signed_out.run().verdict == "clean"
    assert sorted(warning[:8] for warning in signed_out.warnings) == ["HTTP 401", "HTTP 404"]
    assert open_visit("/404", allowed=[404]).run().verdict == "clean"


def test_late_content_is_waited_for_but_a_clock_is_not(open_visit):
    assert open_visit("/late").run().verdict == "overlap"
    assert open_visit("/clock").run().verdict == "clean"


def test_a_few_words_count_once_they_are_expected(open_visit):
    assert open_visit("/few").run().verdict == "unreadable"
    in_new_tab = open_visit("/", ("click", "Help"), ("expect-text", "Count: 1"))
    assert in_new_tab.run().verdict == "clean"


def test_a_load_that_never_ends_names_what_it_waits_for(open_visit):
    with pytest.raises(GateError, match=r"timed out.*waiting for .*/hang"):
        open_visit("/stuck", timeout=3).run()


def test_a_frozen_page_ends_with_no_browser_left(donegate, tmp_path):
    (tmp_path / "a.html").write_text("<body onload='setTimeout(() => { for (;;); })'>")
    result = donegate("page", "a.html", "--timeout", "1")
    assert result.returncode == 1 and "never settled" in result.stderr
    started_here = [
        each
        for each in psutil.process_iter(["cwd", "status"])
        if each.info["cwd"] == str(tmp_path) and each.info["status"] != psutil.STATUS_ZOMBIE
    ]
    assert not psutil.wait_procs(started_here, timeout=10)[1]


def test_a_dead_server_is_named(donegate):
    with socket.socket() as ours:  # bound, so that no one else has the port, but not listening
        ours.bind(("127.0.0.1", 0))
        result = donegate("page", f"127.0.0.1:{ours.getsockname()[1]}", "--json")
    assert result.returncode == 1 and "no server answers" in result.objects[0]["error"]


def test_the_configured_browser_is_the_one_used(donegate, tmp_path):
    (tmp_path / "a.html").write_text(notice())
    (tmp_path / "donegate.toml").write_text('[visual]\nchromium = "tools/chrome"\n')
    result = donegate("page", "a.html")
    assert result.returncode == 4 and "tools/chrome is not a program" in result.stderr


def test_without_a_browser_the_ways_to_get_one_are_given(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(browser, "_PLACES", ())
    with pytest.raises(GateError, match="playwright install chromium"):
        browser.find("", ".", os.devnull)


def test_addresses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.html").touch()
    assert visit.address("a.html?x=1#top") == f"{(tmp_path / 'a.html').as_uri()}?x=1#top"
    assert visit.address("localhost:3000/cart") == "http://localhost:3000/cart"
    with pytest.raises(UsageError, match="neither a file nor"):
        visit.address("b.html")


@pytest.mark.parametrize(
    "option",
    [
        ("--viewport", "wide"),
        ("--timeout", "0"),
        ("--screenshot", "a.html"),
        ("--expect-text", " "),
    ],
)
def test_a_bad_option_is_a_usage_error(donegate, option):
    result = donegate("page", "a.html", *option)
    assert result.returncode == 2 and option[0] in result.stderr.splitlines()[-1]
