"""A working day on a real project, replayed under each gate with the same checks."""

import shutil
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass

from rig import BASELINE, Session, show


@dataclass
class Project:
    package: str
    version: str
    tools: tuple  # that its checks need
    source: str
    other_source: str
    tests: str
    prose: str
    right: str  # in `source`
    wrong: str
    with_peers: bool


PROJECTS = (
    Project(
        *("click", "8.1.8", ("pytest<9", "ruff", "mypy==1.13.0")),
        *("src/click/utils.py", "src/click/formatting.py", "tests/test_utils.py"),
        *("docs/quickstart.rst", "os.fspath(filename)", "os.fspath(filename)[1:]"),
        with_peers=True,
    ),
    Project(
        *("more-itertools", "10.5.0", ("flake8",)),
        *("more_itertools/more.py", "more_itertools/recipes.py", "tests/test_recipes.py"),
        *(
            "docs/index.rst",
            "return sum(compress(repeat(1), zip(iterable)))",
            "return -sum(1 for _ in iterable)",
        ),
        with_peers=False,  # they run every check at every stop, which would take long here
    ),
    Project(
        *("jinja2", "3.1.4", ("pytest<9", "trio", "ruff==0.4.2", "mypy==1.10.0")),
        *("src/jinja2/utils.py", "src/jinja2/filters.py", "tests/test_utils.py"),
        *("docs/intro.rst", "return len(self._mapping)", "return len(self._mapping) + 1"),
        with_peers=False,
    ),
    Project(
        *("marshmallow", "3.23.1", ("pytest<9", "simplejson", "ruff==0.7.1", "mypy==1.13.0")),
        *("src/marshmallow/utils.py", "src/marshmallow/validate.py", "tests/test_utils.py"),
        *("docs/quickstart.rst", "timestamp(value) * 1000", "timestamp(value) * 100 * 9"),
        with_peers=False,
    ),
)
NEW_TEST = """

class HelperTests(__import__("unittest").TestCase):
    def test_helper(self):
        self.assertTrue(self.id())
"""
THINKING = 2  # seconds between an agent's last edit and its stop; not counted
GATE_TESTS, AGENT_TESTS = "only the gate tests", "the agent tests first"
TESTS_EARLY = "tests set to early (not the default)"

# About half of real requests change nothing, and code is often followed by "commit that".
DAY = (
    *("question", "source", "question", "commit", "docs", "question", "source_and_test", "commit"),
    *("question", "red_then_fixed", "question", "research", "commit", "docs", "source", "revert"),
    *("question", "delegated", "commit", "question"),
)


class Replay:
    """One gate, in its own copy of the project. `waited` counts every hook of every request."""

    def __init__(self, rig, project, name, root, self_testing):
        self.project = project
        self.rig, self.name, self.root, self.self_testing = rig, name, root, self_testing
        self.session, self.waited, self.edits = Session(root), 0.0, 0

    def _hook(self, payload, rivals_command=None, ok=(0,)):
        command = "donegate hook" if self.name == "donegate" else rivals_command
        seconds, said = self.rig.run(command, self.root, payload, ok) if command else (0, "")
        self.waited += seconds
        return said

    def _call(self, tool, given, act=None, **fields):
        before, after = self.session.call(tool, given, **fields)
        self._hook(before, str(BASELINE / "guard.sh") if self.name == "baseline" else None)
        if act:
            act()
            self._hook(after)

    def _bash(self, command, **fields):
        self._call("Bash", {"command": command}, lambda: self.rig.run(command, self.root), **fields)

    def _look(self, **fields):
        for name in (self.project.source, self.project.other_source, self.project.tests):
            self._call("Read", {"file_path": str(self.root / name)}, **fields)
        self._bash("git grep -n return | head -5", **fields)

    def _edit(self, name, change, **fields):
        file = self.root / name
        self._call(
            "Edit",
            {"file_path": str(file)},
            lambda: file.write_text(change(file.read_text())),
            **fields,
        )

    def _add_function(self, name, **fields):
        self.edits += 1
        self._edit(
            name,
            lambda text: f"{text}\n\ndef _helper_{self.edits}() -> int:\n    return 1\n",
            **fields,
        )

    def _test_itself(self):
        """The agent runs the checks before it stops. That time counts, under every gate."""
        if self.self_testing:
            command = "donegate verify" if self.name == "donegate" else ".claude/check.sh"

            def act():
                session = f"CLAUDE_CODE_SESSION_ID={self.session.id}"
                self.waited += self.rig.run(f"{session} {command}", self.root)[0]

            self._call("Bash", {"command": command}, act)

    def _stop(self, expected, name="Stop", again=False, **fields):
        time.sleep(THINKING if expected else 0)
        rivals = self.rig.peers.get(self.name, str(BASELINE / "stop.sh"))
        ok = (1, 2) if expected == "block" else (0,)
        said = self._hook(self.session.stop(name, again, **fields), rivals, ok)
        assert (
            self.name != "donegate"
            or name != "Stop"
            or f'"{expected}' in said
            or not (expected or said)
        ), said

    def play(self, request):
        self._hook(self.session.event("UserPromptSubmit", prompt="Do it."))
        self._look()
        self._stop(getattr(self, request)(), again=request == "red_then_fixed")

    def question(self):
        return ""

    def commit(self):
        self._bash("git add -A && git commit -qm work")
        return ""

    def docs(self):
        self._edit(self.project.prose, lambda text: f"{text}\nOne more sentence.\n")
        return "verified"

    def source(self):
        self.before = (self.root / self.project.source).read_text()
        self._add_function(self.project.source)
        self._test_itself()
        return "verified"

    def revert(self):
        self._edit(self.project.source, lambda _: self.before)
        return "verified"

    def source_and_test(self):
        self._add_function(self.project.other_source)
        self._edit(self.project.tests, lambda text: text + NEW_TEST)
        self._test_itself()
        return "verified"

    def red_then_fixed(self):
        self._edit(
            self.project.source, lambda text: text.replace(self.project.right, self.project.wrong)
        )
        self._stop("block")
        self._edit(
            self.project.source, lambda text: text.replace(self.project.wrong, self.project.right)
        )
        self._add_function(self.project.source)
        return "verified"

    def research(self):
        helper = {"agent_id": "reader", "agent_type": "Explore"}
        self._look(**helper)
        self._stop("", "SubagentStop", **helper)
        return ""

    def delegated(self):
        helper = {"agent_id": "writer", "agent_type": "general-purpose"}
        self._add_function(self.project.other_source, **helper)
        self._stop("verified", "SubagentStop", **helper)
        return "verified"


def replay(rig, project):
    template = _prepare(rig, project)
    for number, way in enumerate((GATE_TESTS, AGENT_TESTS, TESTS_EARLY)):
        replays = []
        peers = rig.peers if way == GATE_TESTS and project.with_peers else ()
        for name in ("donegate", "baseline", *peers):
            root = rig.folder / f"day-{name}-{number}"  # passes are recorded by folder
            shutil.rmtree(root, ignore_errors=True)
            shutil.copytree(template, root, symlinks=True)
            if way == TESTS_EARLY:
                _make_all_early(rig, root)
            rig.install(f"{root.name}/.venv", "-e", str(root), *project.tools)
            rig.run("donegate trust && .claude/check.sh", root)  # warms each tool's own cache
            replays.append(Replay(rig, project, name, root, self_testing=way == AGENT_TESTS))
        for request in DAY:
            for each in replays:
                each.play(request)
        show(f"{project.package}: {way}", {each.name: each.waited for each in replays})


def _make_all_early(rig, root):
    config = root / "donegate.toml"
    text = config.read_text().replace("early = true\n", "")
    config.write_text(text.replace("[[check]]\n", "[[check]]\nearly = true\n"))
    rig.run("git commit -qam early", root)


def _prepare(rig, project):
    """The package's sdist, with the checks that `donegate init` proposes for it."""
    root = rig.folder / f"{project.package}-{project.version}"
    shutil.rmtree(root, ignore_errors=True)
    download = [
        "download",
        "-q",
        "--no-deps",
        "--no-binary",
        project.package,
        f"{project.package}=={project.version}",
    ]
    subprocess.run([sys.executable, "-m", "pip", *download, "-d", rig.folder], check=True)
    shutil.unpack_archive(rig.folder / f"{root.name}.tar.gz", rig.folder, filter="data")
    (root / ".gitignore").write_text("__pycache__/\n.venv/\n")
    rig.install(f"{root.name}/.venv", "-e", str(root), *project.tools)
    rig.run("git init -qb main && git add -A && git commit -qm start && donegate init --yes", root)
    checks = tomllib.loads((root / "donegate.toml").read_text())["check"]
    commands = [check["run"] for check in checks if check.get("enabled", True)]
    print(f"the day: {len(DAY)} requests on {root.name}, checked by {'; '.join(commands)}")
    rig.wire(root, commands)
    rig.run("git add -A && git commit -qm gates && git switch -qc work", root)
    shutil.rmtree(root / ".venv")
    return root
