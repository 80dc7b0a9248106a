import pytest

from donegate import shell


@pytest.mark.parametrize(
    "text",
    [
        "ls -la && cat a b 2>/dev/null | head -5",
        "cd src; grep -rn 'x' . 2>&1 | sort | uniq -c",
        "rg -n foo src/*.py",
        "find . -name '*.py' -type f",
        "sed -n '10,20p' a.py",
        "sed -n '/def a/,/return/p' a.py",
        "git -C sub status --short; git log --oneline -5; git diff HEAD~1; git branch -a",
        "gh pr view 3 --json title",
        'for f in *.py; do wc -l "$f"; done',
        "echo $(git rev-parse HEAD)",
        "awk '{print $1}' a",
        "LC_ALL=C sort a",
    ],
)
def test_reading(text):
    assert shell.only_reads(text)


@pytest.mark.parametrize(
    "text",
    [
        "ls > a",
        "ls >& a",
        "cat a 1<>b",
        "{ ls; } >> a",
        "echo $(touch a)",
        "echo ${A:-`touch a`}",
        "cat <<EOF\n`touch a`\nEOF",
        "cat <<EOF\n  $(touch a)\nEOF",
        "cat a | tee b",
        "ls; make",
        "./ls",
        "PATH=. ls",
        "printf -v PATH .; ls",
        "read PATH <<< .; ls",
        "for PATH in .; do ls; done",
        "ls() { touch a; }; ls",
        "sed -i s/a/b/ f",
        "sed -n 'w out' f",
        "sed -n '/a/w out/' f",
        "sed -n 1p f -i",
        "sed -n 1e f",
        "sort -uo a b",
        "sort --output=a b",
        "sort $OPTIONS a",
        "sort *",
        "uniq a b",
        "awk '{print > \"a\"}' b",
        "awk -f prog b",
        "find . -delete",
        "find . -exec rm {} +",
        "find . -fprint a",
        "rg --pre ./x a",
        "tree -o a",
        "git diff --output=a",
        "git -c core.pager=x log",
        "git grep -O x",
        "git branch -D x",
        "git stash",
        "git checkout a",
        "gh pr checkout 3",
        "gh run download 3",
        "bash -c ls",
        "cat 'open",
    ],
)
def test_possibly_writing(text):
    assert not shell.only_reads(text)
