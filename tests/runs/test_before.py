"""A proof on the old source with the new tests."""

import pytest

from donegate.proofs.before import passed_before

SHOP = {"shop.py": "total = sum\n", ".gitignore": "*.db\n", "app.db": ""}
QUERY = "import sqlite3\nsqlite3.connect('app.db').execute('select 1')\n"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("python -m pytest -k total", True),
        ("python -m pytest -k rate", False),
        ("python -c 'import shop; print(\"RATE\" in dir(shop))'", False),
        ("python verify_total.py", True),
        ("sqlite3 app.db 'select 1'", None),
        ("python tests/query.py", None),
        ('env -i PATH="$PATH" python -m pytest -k total', None),
    ],
)
def test_whether_a_proof_passed_before(change, deadline, command, expected):
    tests = "import shop\ndef test_total(): shop.total\ndef test_rate(): shop.RATE\n"
    edits = {
        "shop.py": "total = sum\nRATE = 5\n",
        "tests/test_new.py": tests,
        "tests/query.py": QUERY,
        "verify_total.py": "from shop import total\n",
    }
    diff = change(SHOP, edits)
    assert (
        passed_before(diff, command, diff.root, lambda said: "False" not in said, deadline)
        is expected
    )


def test_rust_tests_cannot_be_had_without_their_source(change, deadline):
    diff = change({"src/lib.rs": ""}, {"src/lib.rs": "#[cfg(test)]\nmod tests {}\n"})
    assert passed_before(diff, "cargo test", ".", bool, deadline) is None
