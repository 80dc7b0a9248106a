import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from donegate import shell
from donegate.shell import grammar, plain


def argvs(text):
    return [command.argv for command in shell.parse(text).simple_commands()]


def test_pipelines_carry_their_operator_and_span():
    text = "a 1 && ! b | c || d; e && f &\ng"
    found = shell.parse(text).pipelines
    assert [(p.operator, text[p.start : p.end], p.negated, p.background) for p in found] == [
        (";", "a 1", False, False),
        ("&&", "! b | c", True, False),
        ("||", "d", False, False),
        (";", "e", False, True),
        ("&&", "f", False, True),
        (";", "g", False, False),
    ]


def test_a_command_has_assignments_words_and_redirections():
    [command] = shell.parse("""A='x y' é "a b"c $V *.py '*' 2>&1 >>out B=1""").simple_commands()
    assert [(each.name, each.value.value) for each in command.assignments] == [("A", "x y")]
    assert [(word.value, word.text, word.expands, word.globs) for word in command.words] == [
        ("é", "é", False, False),
        ("a bc", '"a b"c', False, False),
        ("$V", "$V", True, False),
        ("*.py", "*.py", False, True),
        ("*", "'*'", False, False),
        ("B=1", "B=1", False, False),
    ]
    assert [(r.descriptor, r.operator, r.target.value, r.writes) for r in command.redirects] == [
        ("2", ">&", "1", False),
        ("", ">>", "out", True),
    ]


def test_a_redirection_belongs_to_the_last_command_only():
    first, second = shell.parse("a $(x) && b > out c").pipelines
    assert first.commands[0].redirects == []
    assert second.commands[0].argv == ["b", "c"]
    assert second.commands[0].redirects[0].target.value == "out"


def test_spans_count_characters():
    text = "echo '€😀' $(é) && pytest"
    last = shell.parse(text).pipelines[-1]
    assert text[last.start : last.end] == "pytest"


def test_a_here_document_travels_with_its_command():
    first, second = shell.parse("cat <<'EOF' | wc && ls\n$(no)\nEOF").pipelines
    assert first.text == "cat <<'EOF' | wc\n$(no)\nEOF"
    assert first.commands[0].redirects[0].target.value == "$(no)\n"
    assert second.text == "ls"


@pytest.mark.parametrize(
    "text",
    [
        "echo $(found it)",
        'echo "a `found it` b"',
        "A=$(found it) b",
        "diff <(found it) b",
        "(a; found it)",
        "if a; then b; else found it; fi",
        "for x in a; do found it; done",
        "while found it; do b; done",
        "case a in b) found it;; esac",
        "f() { found it; }",
        "echo ${A:-$(found it)}",
        "[[ $(found it) == a ]]",
        "cat <<EOF\n$(found it)\nEOF",
        "cat <<EOF\na `found it`\nEOF",
        "cat <<-EOF\n\t$(found it)\n\tEOF",
        "cat <<EOF\n  $(found it)\nEOF",
        "cat <<EOF; found it\na\nEOF",
        "cat <<A >a && cat <<B >b\na\nA\nb\nB\nfound it",
        "cat <<EOF\n  EOF\nEOFX\n'\nEOF\nfound it",
        "echo $((1 << 2)) '<<A'\nfound it",
        "x=$(cat <<'EOF'\nit's )\nEOF\n) && found it",
        "if a; then\n  cat <<-EOF > b\n\tc\n\tEOF\n  found it\nfi",
        "sudo bash -o pipefail -lc 'a && found it'",
        "sh <<'EOF'\nfound it\nEOF",
        "eval found it",
    ],
)
def test_nested_commands_are_found(text):
    assert ["found", "it"] in argvs(text)


@pytest.mark.parametrize(
    "wrapped",
    [
        "env -u A B=1",
        "time -p",
        "timeout -k 1 5s",
        "sudo -u root nice -n 10",
        "xargs -I {} -n1",
        "npx --yes",
        "uv run --with x --env-file .env",
        "poetry run",
        "pnpm --filter web exec",
        "dotenv -e .env --",
        "/usr/bin/env",
    ],
)
def test_wrappers_are_stripped(wrapped):
    assert argvs(f"{wrapped} pytest -q") == [["pytest", "-q"]]


@pytest.mark.parametrize("text", ["env", "npm test", "uv sync", "command -v pytest"])
def test_what_wraps_nothing_stays(text):
    assert argvs(text) == [text.split()]


@pytest.mark.parametrize("text", ["a &&", "| a", "echo 'open", "if a; then", "a $(b", "a >", ")"])
def test_a_syntax_error_is_reported(text):
    assert shell.parse(text).broken


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("a" * (shell.MAX_CHARACTERS + 1), "characters"),
        ("a; " * 30_000, "words"),
        ("$(" * 50 + "a" + ")" * 50, "nesting"),
    ],
    ids=["size", "words", "depth"],
)
def test_a_line_past_a_limit_says_which(text, limit):
    script = shell.parse(text)
    assert script.broken
    assert limit in script.limit


def test_a_long_chain_is_no_nesting():
    assert len(shell.parse(" && ".join(["a $(b)"] * 1500)).pipelines) == 1500


LITERALS = st.sampled_from(
    [
        *("a", "b1", "-x", "--k=v", "./p/q.py", "é", "12", "'s t'", "'\"'", "''", '""', '"d e"'),
        *('"\\""', '"\\n"', '"it\'s"', "\\ ", "\\;", '"a|b;c"', "'$X'", "%", "@", ":", ",", '"#"'),
    ]
)
PIECES = LITERALS | st.sampled_from(["$X", "${Y}", '"$Z"', '"a $X b"', "*", "?.c", "$?", "~/a"])
WORDS = st.lists(PIECES, min_size=1, max_size=3).map("".join)
REDIRECTS = st.sampled_from(["", " > o", " >>o", " 2>&1", " <i", " 2>/dev/null", " &> o", ' >"$O"'])
COMMANDS = st.builds(
    lambda before, name, words, after: " ".join([before + name, *words]) + after,
    st.sampled_from(["", "A=1 ", "A='x y' B=$X "]),
    st.sampled_from(["ls", "git", "./run.sh", '"$P"']),
    st.lists(WORDS, max_size=4),
    REDIRECTS,
)
JOINS = st.sampled_from([" && ", " || ", "; ", " | ", "|", "\n", " & ", " &&\n", " # note\n"])
LINES = st.builds(
    lambda first, rest: first + "".join(map("".join, rest)),
    COMMANDS,
    st.lists(st.tuples(JOINS, COMMANDS), max_size=3),
)


@settings(max_examples=400)
@given(LINES)
def test_the_splitter_and_the_grammar_agree(text):
    quick, full = plain.split(text), grammar.parse(text)
    assert quick is not None
    assert quick == full


BODIES = st.lists(st.sampled_from(["a", "", "it's )", '"$(b)" `c`', " E", "\\", "# d", "<<'E'"]))
DOCUMENTS = BODIES.map(lambda lines: "".join(f"{line}\n" for line in lines) + "E")
NESTED = st.one_of(
    st.builds('x "a $({})" b'.format, LINES),
    st.builds("x=$({}\n) && y $(z $({}))".format, LINES, COMMANDS),
    st.builds(
        "{} <<'E'{}\n{}\nz".format, COMMANDS, st.sampled_from(["", " | y", " >o"]), DOCUMENTS
    ),
    st.builds("git commit -m \"$(cat <<'E'\n{}\n)\" && {}".format, DOCUMENTS, COMMANDS),
)


@settings(max_examples=400)
@given(NESTED)
def test_they_agree_on_substitutions_and_here_documents(text):
    quick = plain.split(text)
    assert quick is not None
    assert quick == grammar.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        *("a <<E\n$(b)\nE", "a <<-'E'\n\tE", "a <<'E' <<'F'\nE\nF", "a <<'E'\nb", "a <<<b"),
        *("a $((1))", "a $(case b in c) d;; esac)", "a $(b", "a $(cat <<'E')\nE", "a $()"),
    ],
)
def test_the_splitter_leaves_the_harder_forms_to_the_grammar(text):
    assert plain.split(text) is None


@settings(max_examples=60)
@given(st.lists(st.lists(LITERALS, min_size=1, max_size=4).map("".join), min_size=1, max_size=8))
def test_words_have_the_values_that_bash_gives_them(words):
    text = "printf '%s\\0' " + " ".join(words)
    printed = subprocess.run(["bash", "-c", text], capture_output=True, text=True, check=True)
    assert argvs(text)[0][2:] == printed.stdout.split("\0")[:-1]


SCRAPS = st.sampled_from(
    [
        *"'\"`\\$(){}[]<>|&;#!=*~ \n\t\r\0é\ud800a2",
        *("$(", "${", "$((", "<<", "<<E\n", "\nE\n", "<(", "[[ ", "$'"),
        *("if ", "then ", "fi", "for x in ", "do ", "done", "case ", "esac"),
    ]
)


@settings(max_examples=1000)
@given(st.lists(SCRAPS, max_size=14).map("".join))
def test_any_text_gets_a_model(text):
    script = shell.parse(text)
    for pipeline in script.pipelines:
        assert 0 <= pipeline.start <= pipeline.end <= len(text)
    assert all(isinstance(command.argv, list) for command in script.walk())
    assert not (script.broken and shell.only_reads(text))
