"""JUnit files, as runners write them."""

import pytest

SUREFIRE = """\
<?xml version="1.0" encoding="{}"?>
<testsuite xmlns="urn:any" name="CartTest">
  <properties><property name="a" value="b"/></properties>
  <testcase classname="shop.CartTest" name="prix_é"><flakyFailure message="once"/></testcase>
  <testcase classname="shop.CartTest" name="adds"><error><![CDATA[boom]]></error></testcase>
  <testcase classname="shop.CartTest" name="adds"/>
  <testsuite name="inner" file="t/inner.php"><testcase name="off" status="notrun"/></testsuite>
</testsuite>
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_dialects_and_encodings(run, encoding):
    files = {"source": SUREFIRE.format(encoding).encode(encoding)}
    outcome = run("mkdir -p out; cp source out/TEST-a.xml", files, junit="out/*.xml")
    assert [(case.id, case.status, case.path) for case in outcome.results.tests] == [
        ("shop.CartTest::prix_é", "passed", ""),
        ("shop.CartTest::adds", "failed", ""),
        ("shop.CartTest::adds #2", "passed", ""),
        ("inner::off", "skipped", "t/inner.php"),
    ]
    assert not outcome.passed


def test_a_real_file_is_read_and_a_stale_one_is_not(run):
    files = {"test_a.py": "def test_bad():\n    assert 0\n"}
    outcome = run("python -I -m pytest --junitxml r.xml >/dev/null", files, junit="r.xml")
    assert outcome.results.failures == ["test_a::test_bad"]
    again = run("true", junit="r.xml")
    assert (again.passed, again.results.failures) == (True, [])
    assert again.results.incomplete == "the run wrote no r.xml"


@pytest.mark.parametrize("text", ["", "<testsuite><testcase", "<html/>"])
def test_a_damaged_file_changes_no_verdict(run, text):
    outcome = run(f"echo '{text}' > r.xml", junit="r.xml")
    assert outcome.passed
    assert "r.xml is not a JUnit file" in outcome.results.incomplete


def test_a_file_with_no_test_is_no_pass(run):
    assert run("echo '<testsuites/>' > r.xml", junit="r.xml").problem == "no test ran"
