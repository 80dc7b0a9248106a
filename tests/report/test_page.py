"""The HTML report in a real Chromium."""

import shutil

import pytest
from support.ledger import Story, check, donegate, requirement

from donegate import state
from donegate.flags import Flag

playwright = pytest.importorskip("playwright.sync_api")
Image = pytest.importorskip("PIL.Image")

MARKUP = '</pre></title>"><img src=x onerror="window.ran=1"><script>window.ran=1</script>{{7*7}}'


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or shutil.which(driver.chromium.executable_path)
        if not program:
            pytest.skip("Chromium is not installed")
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, repo):
    """Opens the report. Whatever the page loads or logs fails the test."""
    noise, pages = [], []

    def show(*words, **options):
        donegate(repo.path, "report", "--html", "page.html", *words)
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: request.is_navigation_request() or noise.append(request))
        page.goto((repo.path / "page.html").as_uri())
        return page

    yield show
    for page in pages:
        page.close()
    assert noise == []


def flag(crop, **fields):
    defaults = {"kind": "overlap", "message": "text over text", "fingerprint": crop, "id": "F1"}
    return Flag(crop=crop, **{**defaults, **fields})


def picture(file):
    state.write(str(file), b"")
    Image.new("RGB", (120, 40), "teal").save(file)
    return str(file)


@pytest.fixture
def ledger(repo):
    crop = picture(state.checkout_path(repo.root, "crops", "a.png"))
    failed = requirement("failed", proof="pytest test_limit.py", output="assert 200 == 429")
    story = Story(repo.root, prompt="Limit the logins " + "and so on " * 40)
    story.decide("block", ("failed_proof", "R1"), requirements=[failed], changed=["a/" * 90])
    story.decide("review", checks=[check(seconds=1)], flags=[flag(crop, judgment="by design")])
    for number in range(3):
        Story(repo.root, prompt=f"Tidy up {number}").decide("verified", checks=[check()])


def test_a_catch_leads_to_its_requirement_proof_output_and_crop(show, ledger):
    page = show()
    assert page.inner_text("#sentence").startswith("4 requests, 4 runs")
    output = page.get_by_text("assert 200 == 429")
    assert not output.is_visible()
    page.click("#catches a")
    assert output.is_visible() and page.get_by_text("pytest test_limit.py").is_visible()
    assert page.locator(".story[open] img").evaluate("image => image.naturalWidth") == 120


def test_the_bars_are_to_scale(show, ledger):
    page = show()
    verified, review = (page.locator(".columns i").nth(n).bounding_box()["height"] for n in (0, 1))
    assert verified == pytest.approx(3 * review, abs=1) and review > 10


def test_requests_can_be_filtered_and_searched(show, ledger):
    page = show()
    shown = page.locator(".story:visible")
    page.select_option("select", "verified")
    assert shown.count() == 3
    page.fill("input", "== 429")
    assert shown.count() == 0 and page.is_visible("#no-match")
    page.select_option("select", "caught")
    assert shown.count() == 1


def test_it_follows_the_systems_theme_and_can_be_switched(show, ledger):
    def is_dark(page):
        colour = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    for scheme in ("light", "dark"):
        page = show(color_scheme=scheme)
        assert is_dark(page) == (scheme == "dark")
        page.click("#theme")
        assert is_dark(page) == (scheme == "light")


def test_it_fits_a_phone(show, ledger):
    page = show(viewport={"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_recorded_texts_stay_text_even_without_the_pages_policy(show, repo):
    texts = {"note": MARKUP, "output": MARKUP, "log": MARKUP}
    Story(MARKUP, id=MARKUP, prompt=MARKUP + "\udcff", branch=MARKUP, client=MARKUP).decide(
        "review",
        ("failed_check", MARKUP),
        reason=MARKUP,
        changed=[MARKUP],
        checks=[check(MARKUP, MARKUP, command=MARKUP, **texts), check(MARKUP, command=MARKUP)],
        requirements=[requirement(text=MARKUP, did=MARKUP, proof=MARKUP, **texts)],
        flags=[flag(MARKUP + "\0", kind=MARKUP, message=MARKUP, path=MARKUP, judgment=MARKUP)],
    )
    page = show("--all", bypass_csp=True)
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [
        None,
        1,
        0,
    ]
    assert page.text_content("pre") == MARKUP


def test_only_pictures_from_the_state_folder_are_embedded(show, repo):
    state.write(state.path("note.png"), b"no picture")
    crops = [picture(repo.path / "private.png"), state.path("note.png"), state.path("pruned.png")]
    Story(repo.root).decide("review", flags=[flag(crop) for crop in crops])
    page = show()
    assert (page.locator("img").count(), page.get_by_text("Not in this page").count()) == (0, 3)
