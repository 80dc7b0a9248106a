import pytest
from visual import cases
from visual.cases import notice

from donegate.errors import GateError
from donegate.visual import findings, scan_page

LABELS = {
    **dict.fromkeys(cases.OVERLAPS, "overlap"),
    **dict.fromkeys(cases.LOOK_ALIKES, "clean"),
    **dict.fromkeys(cases.TEXTLESS, "unreadable"),
}


@pytest.mark.parametrize("kind", LABELS)
def test_each_kind_of_page_gets_its_verdict(show, kind):
    html, _ = cases.page(kind, 0)
    assert scan_page(show(html, (420, 480))).verdict == LABELS[kind]


@pytest.mark.parametrize("ratio", [1, 2])
def test_a_flag_names_both_texts_and_boxes_them_in_screenshot_pixels(show, ratio):
    page = show(notice(gap=-48), ratio=ratio)
    (flag,) = scan_page(page).flags
    assert "The first boat" in flag.message and "Return tickets" in flag.message
    line = page.get_by_text("Return tickets").bounding_box()
    assert line["y"] * ratio <= flag.box.y <= (line["y"] + line["height"]) * ratio
    assert flag.box.width > 300 * ratio


def test_the_fingerprint_follows_the_overlap_and_not_its_place(show):
    def fingerprint(**changes):
        return scan_page(show(notice(gap=-48, **changes))).flags[0].fingerprint

    assert fingerprint() == fingerprint(above=37, extra="<p>A new line.")
    assert fingerprint() != fingerprint(second="Children under four travel free.")


def test_the_page_is_left_as_it_was(show):
    extra = """<style>input, b::after { transition: all 9s } b::after { content: 'new' }
    i { animation: spin 9s infinite } @keyframes spin {}</style><input value=Oslo><b></b><i></i>"""
    page = show(notice(gap=-48, extra=extra))
    before = page.screenshot(caret="initial"), page.content()
    assert scan_page(page).flags
    assert page.screenshot(caret="initial") == before[0]
    assert page.content().replace(' style=""', "") == before[1]
    assert page.evaluate("document.getAnimations().map(each => each.playbackRate)") == [1]


def test_only_a_full_page_scan_sees_below_the_fold(show):
    page = show(notice(gap=-48, above=1500))
    page.evaluate("scrollTo(0, 20)")
    assert scan_page(page).verdict == "clean"
    (flag,) = scan_page(page, full_page=True).flags
    assert flag.box.y > 1500


def test_an_endless_page_is_refused(show):
    with pytest.raises(GateError, match="80 million pixels"):
        scan_page(show(notice(above=900_000)), full_page=True)


def test_a_cross_fade_is_judged_at_its_end(show):
    fade = (
        "<style>p:nth-of-type(2) { animation: out 1.9s forwards } @keyframes out {to {opacity: 0}}"
    )
    assert scan_page(show(notice(gap=-48, extra=f"{fade}</style>"))).verdict == "clean"


def test_a_moving_picture_is_not_taken_for_hidden_text(show):
    snow = """<canvas id=c width=800 height=500 style="position: fixed; inset: 0"></canvas>
    <p style="position: fixed; top: 85px">The words on top of the falling snow</p><script>
    (function draw() { const x = c.getContext('2d');
      x.fillStyle = '#fff'; x.fillRect(0, 0, 800, 500); x.fillStyle = '#777';
      for (let i = 0; i < 300; i++) x.fillRect(Math.random() * 600, 100 + Math.random() * 50, 5, 5);
      if (c.isConnected) requestAnimationFrame(draw); })()</script>"""
    assert not [
        flag for flag in scan_page(show(notice(extra=snow))).flags if "boat" in flag.message
    ]


@pytest.mark.parametrize("style", ["color: #f8f8f8", "filter: blur(9px)", "font-size: 2px"])
def test_text_that_cannot_be_read_is_no_evidence(show, style):
    page = show(f"<p style='{style}'>The first boat sails at a quarter past six.")
    assert scan_page(page).verdict == "unreadable"


@pytest.mark.parametrize(
    ("style", "verdict"),
    [
        ("letter-spacing: -.3em", "overlap"),
        ("word-spacing: -1.2em", "overlap"),
        ("letter-spacing: -.06em", "clean"),
        ("margin-top: -48px; -webkit-text-fill-color: red", "overlap"),
        ("margin-top: -48px; text-shadow: 0 0 3px #08f", "overlap"),
        ("margin-top: -48px; background: #fffffff0; position: relative", "clean"),
        ("line-height: .85; width: 12em; font-size: 50px", "clean"),
    ],
)
def test_styles_near_the_line(show, style, verdict):
    extra = f"<p style='{style}'>Jumping dogs happily glide by the old lighthouse"
    assert scan_page(show(notice(extra=extra))).verdict == verdict


def test_a_strict_content_security_policy_does_not_blind_the_scan(show):
    policy = """<meta http-equiv=Content-Security-Policy content="default-src 'none'">"""
    page = show(f"<head>{policy}</head><p>The first boat sails at six.<p id=b>Return tickets")
    page.evaluate("b.style.marginTop = '-33px'")
    assert scan_page(page).verdict == "overlap"
    page.goto("about:blank")  # the policy would outlive this content


def test_many_overlaps_make_few_flags_and_none_is_dropped():
    spots = [findings.Spot(findings.Box(0, 100 * row, 50, 10), 14) for row in range(30)]
    groups = findings.group(spots)
    assert len(groups) == findings.MOST_FLAGS
    assert [spot for group in groups for spot in group] == spots
