import json
import os
import sys
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from donegate.config import Guard
from donegate.masking import MASK, Masker

SECRET = "dummy-4f9c2b7e1a"
BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
PEM = f"-----BEGIN PRIVATE KEY-----\n{BODY}\n-----END PRIVATE KEY-----\n"


def mask(repo, text, **guard):
    return Masker(repo.root, Guard(**guard)).mask(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", f"API_TOKEN={SECRET}\n"),
        (".env", f'\ufeffexport API_TOKEN = "{SECRET}" # note\r\n'),
        (".env", f"STRIPE={SECRET}\n"),
        (".env", f"# OLD_TOKEN={SECRET}\n"),
        (".env", f"A='never closed\nAPI_TOKEN={SECRET}\n"),
        ("a/b/.env.local", f"DATABASE_URL=postgres://app:{SECRET}@db/app\n"),
        (".env", f"HOOK=https://example.com/a?x=1&token={SECRET}\n"),
        (".env", f'CONFIG={{"password": "{SECRET}"}}\n'),
        (".npmrc", f"//registry.example.com/:_authToken={SECRET}\n"),
        (".netrc", f"machine a login b password {SECRET}\n"),
        (".pgpass", f"db:5432:*:app:{SECRET}\n"),
        (".git-credentials", f"https://me:{SECRET}@example.com\n"),
        ("config/master.key", SECRET),
        ("credentials.json", json.dumps({"web": {"client_secret": SECRET}})),
        ("secrets.yaml", f"db:\n  password: '{SECRET}'\n"),
        (".streamlit/secrets.toml", f'[db]\npassword = "{SECRET}"\n'),
    ],
)
def test_values_are_found_in_each_kind_of_file(repo, name, text):
    repo.write(name, text)
    assert mask(repo, f"got {SECRET}.") == f"got {MASK}."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pem", PEM),
        (".env", f'KEY="{PEM}"'),
        ("service-account.json", json.dumps({"private_key": PEM})),
    ],
)
def test_the_body_of_a_private_key(repo, name, text):
    repo.write(name, text)
    assert BODY not in mask(repo, PEM + repr(PEM))


def test_the_home_folder_counts_even_with_no_repository(home):
    (home / ".aws").mkdir()
    (home / ".aws/credentials").write_text(f"[default]\naws_secret_access_key = {SECRET}\n")
    for thorough in (False, True, False):
        assert Masker(None, Guard(), thorough).mask(SECRET) == MASK


def test_the_config_decides_which_files_count(repo):
    repo.write("config/prod/db.yml", f"password: {SECRET}\n")
    repo.write(".env.test", "API_TOKEN=public-123456\n")
    repo.write(".env.example", "API_TOKEN=example-123456\n")
    text = f"{SECRET} public-123456 example-123456"
    masked = mask(repo, text, protect=["config/prod/*"], allow=[".env.test"], enabled=False)
    assert masked == text.replace(SECRET, MASK)


@pytest.mark.parametrize("spell", [repr, json.dumps, quote, quote_plus, lambda v: repr(v.encode())])
def test_other_spellings(repo, spell):
    value = "p@ss/wo rd\\é-71x"
    repo.write(".env", f"DB_PASSWORD='{value}'\n")
    assert "71x" not in mask(repo, spell(value))


def test_what_pytest_really_prints(repo):
    long = "sk-live-" + "9f8e7d6c5b4a" * 6
    repo.write(".env", f"API_TOKEN={SECRET}\n")
    repo.write("b/.env", f"API_KEY={long}\n")
    repo.write(
        "test_leak.py",
        "def test_a():\n    assert open('.env').read() == ''\n"
        "def test_b():\n    assert open('b/.env').read().strip()[8:] == 'other'\n",
    )
    printed = repo.sh(f"{sys.executable} -m pytest -q", check=False).stdout
    assert "2b7" in printed.replace(SECRET, "")
    masked = mask(repo, printed)
    assert not any(piece in masked for piece in ("2b7", "=du", "9f8e", "5b4a"))
    assert "test_leak.py:2: AssertionError" in masked


def test_both_ends_of_a_shortened_value(repo):
    repo.write(".env", f"API_TOKEN={SECRET}\n")
    assert mask(repo, "'API_TOKEN=du...f9c2b7e1a\\n'") == f"'API_TOKEN={MASK}...{MASK}\\n'"


def test_ordinary_settings_do_not_garble_output(repo):
    repo.write(
        ".env",
        "DEBUG=true\nPORT=3000\nNODE_ENV=development\nAUTH_ENABLED=true\nTOKEN_TTL=360000\n"
        "DB_USER=shopapp\nDB_PASSWORD=shopapp\nPOSTGRES_PASSWORD=postgres\nSECRET_KEY=test\n"
        "API_URL=http://localhost:3000/api\nAUTH_URL=https://login.example.com\n"
        "KEY_PATH=certs/server.key\nDJANGO_SETTINGS_MODULE=shop.settings.development\n"
        "MODEL=text-embedding-3-small\nAPI_TOKEN=test-4f9c2b7e1a\nMAX_TOKENS=128000\n"
        "PRIVATE_KEY=certs/private.pem\nSORT_KEY=created_at\nAPP=ShopFrontend2024\n",
    )
    text = (
        "true 3000 development 360000 shopapp postgres test http://localhost:3000/api "
        "https://login.example.com certs/server.key shop.settings.development Running test... "
        "text-embedding-3-small go test ./... 128000 certs/private.pem created_at ShopFrontend2024"
    )
    assert mask(repo, text) == text


def test_a_common_word_is_masked_where_it_is_the_password(repo):
    repo.write(".env", "DB_PASSWORD=postgres\n")
    masked = mask(repo, "DB_PASSWORD=postgres postgres://postgres:postgres@db")
    assert masked == f"DB_PASSWORD={MASK} postgres://postgres:{MASK}@db"


def test_a_short_value_is_masked_as_a_whole_word_only(repo):
    repo.write(".env", "DB_PASSWORD=hunter2\n")
    assert mask(repo, "hunter2 hunter22 'a\\nhunter2'") == f"{MASK} hunter22 'a\\n{MASK}'"


def test_the_quick_masker_knows_the_root_and_what_a_thorough_one_found(repo):
    def quick():
        return Masker(repo.root, Guard(), thorough=False).mask(f"{SECRET} nested-1234567")

    repo.write("a/.env", "API_TOKEN=nested-1234567\n")
    mask(repo, "")
    repo.write(".env", f"API_TOKEN={SECRET}\n")
    assert quick() == f"{MASK} {MASK}"


def test_no_value_is_stored(repo, home):
    repo.write(".env", f"API_TOKEN={SECRET}\n")
    mask(repo, "")
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert b".env" in stored
    assert SECRET.encode() not in stored


def test_a_named_pipe_is_not_opened(repo):
    os.mkfifo(repo.path / ".env")
    assert mask(repo, "text") == "text"


SCRAPS = [*"=:\"'`{}[]#@/\\ \n\r\0é%.", "://", "-----BEGIN PRIVATE", "-----END", "TOKEN", "..."]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(SCRAPS), max_size=20).map("".join))
def test_a_damaged_file_hides_no_other_value(repo, text):
    repo.write(".env", f"{text}\nAPI_TOKEN={SECRET}\n")
    assert SECRET not in mask(repo, f"{text} {SECRET}")
