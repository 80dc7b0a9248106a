import json
import tomllib

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from donegate import config, fastjson, globs
from donegate.config import parse, schema
from donegate.errors import ConfigError

CLEAN = '[gate]\nattempts = 2\n\n[[check]]\nname = "tests é"\nrun = "pytest"\npaths = ["src/**"]\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace('["src/**"]', "'src\\**'").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(saved):
    assert parse.tables(saved) == parse.tables(CLEAN.encode())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[[check]\n", ":1: not valid TOML"),
        (CLEAN + "timout = 3\n", ":8: unknown key `timout` in [[check]]; did you mean `timeout`?"),
        (
            CLEAN.replace("[[check]]", "[[checks]]"),
            ":4: unknown table `checks`; did you mean `check`",
        ),
        (CLEAN.replace("[[check]]", "[check]"), ":4: write `check` as [[check]]"),
        ('mode = "observe"\n', ":1: `mode` belongs under [gate]"),
        ('[gate]\nmode = "blok"\n', ':2: `mode` must be "block" or "observe"'),
        ("[gate]\nattempts = true\n", ":2: `attempts` must be a whole number"),
        (CLEAN + '\n[[check]]\nname = "b"\n', ":9: [[check]] needs `run`"),
        (CLEAN + CLEAN[20:], "two checks are named"),
        (CLEAN + 'after = ["tests é"]\n', "checks wait for each other"),
        (CLEAN + 'after = ["lint"]\n', "no check is named `lint`"),
        (CLEAN + 'cwd = "../other"\n', "inside the repository"),
        ('[[rule]]\nmatch = "git push"\naction = "deny"\n', ":2: `match` must look like"),
        ('[[rule]]\nmatch = "bash(x)"\naction = "deny"\n', ":2: no tool is named `bash`"),
        ('[[rule]]\nmatch = "Bash(x)"\naction = "rewrite"\n', "needs `replace` and `with`"),
        ('[app]\nstart = "x"\nready = "localhost:3000"\n', "http:// URL"),
        ("a = " + "[" * 100_000, "nested too deeply"),
        ("#" * 2**21, "limit of 1 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_its_line_and_cause(text, said):
    with pytest.raises(ConfigError) as raised:
        parse.tables(text.encode())
    assert said in str(raised.value) and str(raised.value).startswith("donegate.toml")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(encoding):
    with pytest.raises(ConfigError, match="save the file as UTF-8"):
        parse.tables(CLEAN.encode(encoding))


def test_braces_are_alternatives():
    tables = parse.tables(b'[gate]\nignore = ["{a,b}/*.{ts,tsx}"]\n')
    assert tables["gate"]["ignore"] == ["a/*.ts", "a/*.tsx", "b/*.ts", "b/*.tsx"]


def test_the_cache_follows_a_same_size_edit(repo):
    for attempts in (2, 5):
        repo.write("donegate.toml", f"[gate]\nattempts = {attempts}\n")
        assert config.load(repo.root).gate.attempts == attempts


def test_the_schema_agrees_with_the_reader():
    validator = jsonschema.Draft7Validator(json.loads(json.dumps(schema.json_schema())))
    assert validator.is_valid(tomllib.loads(CLEAN))
    assert not validator.is_valid(tomllib.loads(CLEAN + "timout = 3\n"))


_VALUES = st.sampled_from(
    ['"x"', '""', "0", "1.5", "nan", "true", "[]", "[1]", "{}", "[{}]", "1979-05-27"]
)
_KEYS = st.sampled_from(sorted({key for table in config.TABLES for key in schema.keys(table)}))
_HEADERS = st.builds(
    str.format,
    st.sampled_from(["[{}]", "[[{}]]", "[{}.x]", "{} = 1"]),
    st.sampled_from(list(config.TABLES)),
)


@given(st.lists(_HEADERS | st.builds("{} = {}".format, _KEYS, _VALUES) | st.text(max_size=5)))
def test_any_file_is_read_or_refused(lines):
    try:
        built = config.build(parse.tables("\n".join(lines).encode()))
    except ConfigError as error:
        assert str(error).startswith("donegate.toml")
    else:
        assert all(check.run and check.timeout > 0 for check in built.check)


def test_patterns_mean_what_they_do_in_gitignore(repo):
    paths = ["a.md", "d/a.md", "d/e/a.py", "src/a.py", "src/x/b.py", "lib/src/a.py", "a1", ".x"]
    for pattern in [
        "*.md",
        "/a.md",
        "d/",
        "src/**",
        "src/*.py",
        "**/src/*",
        "d/**/a.*",
        "a[0-9]",
        "a?",
        "*",
    ]:
        repo.write(".git/info/exclude", pattern)
        ignored = repo.sh("git check-ignore --stdin", check=False, stdin="\n".join(paths)).stdout
        assert [path for path in paths if globs.path_matches([pattern], path)] == ignored.split()


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(_JSON)
def test_the_quick_json_agrees_with_the_standard_one(value):
    assert json.loads(fastjson.dumps(value)) == fastjson.loads(json.dumps(value, indent=1)) == value
