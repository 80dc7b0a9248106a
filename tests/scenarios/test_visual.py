"""Pages and screenshots as proof. Needs the `visual` extra and Chromium."""

import re

from support.world import DONE, bash, claim, config, donegate

PAGE = """<!doctype html><body style="font: 24px sans-serif; margin: 40px">
<h1>Spring sale in the corner shop</h1>
<p>Every basket of apples is ten percent cheaper this week.</p>
<p style="margin-top: {gap}px">Delivery is free on orders above forty crowns.</p>
<p>We are open from Monday to Saturday, nine till five.</p>
"""
PROOF = "donegate page sale.html --screenshot sale.png"


def show(shop, html):
    shop.start(config("required"))
    return [
        shop.write("sale.html", html),
        bash(PROOF),
        claim("R1", PROOF, "--screenshot", "sale.png"),
    ]


def test_a_clean_page_is_verified(shop):
    shop.turn(*show(shop, PAGE.format(gap=24))).expect(0, "verified")


def test_text_over_text_asks_for_a_look(shop):
    steps = show(shop, PAGE.format(gap=-48))
    turn = shop.turn(*steps, DONE, donegate("judge", "F1", "a collage, on purpose"))
    turn.expect(1, "review", naming="F1")
    crops = set(re.findall(r"[\w.-]+\.png", turn.refusals()[0])) - {"sale.png"}
    assert crops


def test_a_fixed_page_clears_its_flag(shop):
    steps = show(shop, PAGE.format(gap=-48))
    turn = shop.turn(*steps, DONE, shop.write("sale.html", PAGE.format(gap=24)))
    turn.expect(1, "verified")


def test_a_blank_screenshot_is_no_evidence(shop):
    shop.turn(*show(shop, "<!doctype html><body>")).expect(3, "unverified", "unreadable")
