from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.ledger import Story, check, requirement

from donegate.flags import Flag
from donegate.report.markdown import receipt

PIECES = ["`", "```", "|", "\\", "\n", "\r", " ", "<b>", "[a](b)", "@team", "#1", "**", "x", "~~~"]


def receipt_with(text):
    story = Story("/shop", post=False, branch=text, prompt="not for the public")
    story.decide(
        "unverified",
        summary=text,
        checks=[check(text, "failed", command=text, note=text, output=text)],
        requirements=[
            requirement(text=text, did=text, proof=text, expect=[text], note=text),
            requirement("unclaimed", text=story.request.prompt),
        ],
        flags=[Flag(kind="overlap", message=text, fingerprint="f", path=text, judgment=text)],
    )
    return receipt(story.request, story.entries[0].verdict)


def outside_code(markdown):
    """The document's structure and its own words."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    tokens = [token for block in blocks for token in block.children or [block]]
    return [(t.type, t.content if t.type == "text" else "") for t in tokens]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
@example("a \\| b")
@example("\n````\n# heading")
def test_users_text_stays_inside_code(text):
    assert outside_code(receipt_with(text)) == outside_code(receipt_with("plain"))


def test_it_names_the_outcome_and_proofs_but_not_the_prompt():
    text = receipt_with("pytest -q | tail")
    assert text.startswith("### donegate: unverified\n")
    assert "`pytest -q \\| tail`" in text and "not for the public" not in text


def test_a_huge_verdict_still_fits_a_comment():
    checks = [check(f"c{n}", "failed", output="x" * 9000, command="y" * 900) for n in range(300)]
    story = Story("/shop", post=False).decide("unverified", checks=checks)
    text = receipt(story.request, story.entries[0].verdict)
    assert len(text) < 65_536 and "more" in text
