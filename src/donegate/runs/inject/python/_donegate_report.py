"""Writes down each test that pytest or unittest runs. `readers/reports.py` has the format.

The runners are hooked as they are imported. A plugin with an entry point would show in
`pip freeze` and be lost to PYTEST_DISABLE_PLUGIN_AUTOLOAD, and `-p` crashes where it is not found.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "DONEGATE_REPORTS"
PATIENCE = "DONEGATE_PATIENCE"  # seconds for which a run goes on after its first failure


class Report:
    """One start of a runner. While it is open, the runners that tests start report nothing."""

    def __init__(self, runner: str) -> None:
        import json
        import time

        self._clock, self._patience = time.monotonic, float(os.environ.get(PATIENCE) or "inf")
        self._give_up_at = float("inf")
        self._encode = json.JSONEncoder().encode  # taken now: tests may mock the module
        self._folder, self._pid = os.environ.pop(FOLDER), os.getpid()
        name = f"{int(time.time() * 1e6)}-{self._pid}.jsonl"
        try:
            os.makedirs(self._folder, 0o700, exist_ok=True)
            self._stream = open(os.path.join(self._folder, name), "ab", 0)  # noqa: SIM115
        except OSError:
            self._stream = open(os.devnull, "ab", 0)  # noqa: SIM115
        self._write({"runner": runner})

    def _write(self, entry: object) -> None:
        try:
            self._stream.write((self._encode(entry) + "\n").encode())
        except (OSError, ValueError):  # a full disk, or a test that closes every file
            pass

    def case(self, file: str, name: str, status: str, line: int = 0, message: str = "") -> None:
        self._write([file, name, status, line, message.strip()[:4000]])

    def has_had_enough(self, failed: bool) -> bool:
        if failed:
            self._give_up_at = min(self._give_up_at, self._clock() + self._patience)
        return self._clock() >= self._give_up_at

    def mark_end(self, incomplete: str) -> None:
        self._write({"incomplete": incomplete})

    def close(self, incomplete: str) -> None:
        self.mark_end(incomplete)
        self._stream.close()
        os.environ[FOLDER] = self._folder


class PytestPlugin:
    def __init__(self) -> None:
        self._report = None  # type: Any
        self._root = self._incomplete = ""
        self._finished = 0

    def pytest_configure(self, config: "Any") -> None:
        if os.environ.get("DONEGATE_KEEP_GOING"):
            config.option.maxfail, config.option.continue_on_collection_errors = 0, True

    def pytest_sessionstart(self, session: "Any") -> None:
        self._root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        self._session = session
        if FOLDER in os.environ and not hasattr(session.config, "workerinput"):
            self._report = Report("pytest")

    def _add(self, report: "Any", status: str, line: int = 0, suffix: str = "") -> None:
        file, _, name = report.nodeid.partition("::")
        message = ""
        if hasattr(report, "wasxfail") and report.skipped:
            message = f"xfail: {report.wasxfail}"
        elif isinstance(report.longrepr, tuple):
            message = str(report.longrepr[-1])
        elif report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            lines = str(report.longrepr).splitlines()
            errors = [each[1:].strip() for each in lines if each.startswith("E  ")]
            message = crash.message if crash else "\n".join(errors or lines[-1:])
        if self._report:
            self._report.case(os.path.join(self._root, file), name + suffix, status, line, message)

    def pytest_collectreport(self, report: "Any") -> None:
        if not report.passed:
            self._add(report, report.outcome)
        if report.failed:
            self._incomplete = f"pytest could not collect {report.nodeid or 'the tests'}"

    def pytest_runtest_logreport(self, report: "Any") -> None:
        file, line, _ = report.location or ("", None, "")
        # An inherited test is defined in another file than the one that collects it.
        own = line is not None and report.nodeid.startswith(file.replace(os.sep, "/"))
        line = (line or 0) + 1 if own else 0
        if hasattr(report, "context") and type(report).__name__.lower() == "subtestreport":
            if report.failed:
                self._add(report, "failed", line, " " + report.head_line.partition(" ")[2])
        elif report.failed or report.skipped or (report.passed and report.when == "call"):
            self._add(report, report.outcome, line)
        self._finished += report.when == "teardown"
        if self._report and self._report.has_had_enough(report.failed):
            self._session.shouldfail = "donegate stops soon after the first failure"
        if self._report and self._finished == self._session.testscollected:
            self._report.mark_end(self._incomplete)  # a project may leave by os._exit from here on

    def pytest_sessionfinish(self, session: "Any", exitstatus: int) -> None:
        if self._report is None:
            return
        if int(exitstatus) in (2, 3, 4) or self._finished < session.testscollected:
            stopped = "" if session.config.option.collectonly else "pytest stopped early"
            self._incomplete = self._incomplete or stopped
        self._report.close(self._incomplete)
        self._report = None


class OnlySomeFiles:
    """For a quick look at a few failures. Tests that tests write elsewhere are left alone."""

    def __init__(self, files: str) -> None:
        self._files, self._root = set(files.split("\n")), os.environ["CHECK_ROOT"]

    def _is_unwanted(self, path: object) -> bool:
        file = str(path)
        return file.startswith(self._root) and file not in self._files

    def pytest_collection_modifyitems(self, items: "list[Any]") -> None:
        items[:] = [
            each
            for each in items
            if not self._is_unwanted(getattr(each, "path", None) or each.fspath)
        ]


class SharedCode:
    """Lists the functions that run outside a single test. testmon cannot tell who needs them."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._called = set()  # type: set[tuple[str, str]]
        self._watch(True)

    def _watch(self, wanted: bool) -> None:
        if sys.getprofile() in (None, self._note):
            sys.setprofile(self._note if wanted else None)

    def _note(self, frame: "Any", event: str, _: object) -> None:
        if event == "call":
            self._called.add((frame.f_code.co_filename, frame.f_code.co_name))

    def pytest_fixture_setup(self, fixturedef: "Any") -> None:
        self._watch(fixturedef.scope != "function")

    def pytest_runtest_call(self) -> None:
        self._watch(False)

    def pytest_runtest_logfinish(self) -> None:
        self._watch(False)

    def pytest_sessionfinish(self) -> None:
        self._watch(False)
        lines = {f"{os.path.realpath(file)}:{name}\n" for file, name in self._called}
        with open(self._file, "a+", encoding="utf-8", errors="surrogateescape") as stream:
            stream.seek(0)
            stream.write("".join(lines.difference(stream)))


def _hook_pytest(module: "Any") -> None:
    manager = module.PytestPluginManager
    consider_env = manager.consider_env

    def with_our_plugin(self: "Any", *args: "Any", **named: "Any") -> "Any":
        if FOLDER in os.environ and not self.has_plugin("donegate"):
            self.register(PytestPlugin(), "donegate")
        if os.environ.get("DONEGATE_ONLY") and not self.has_plugin("donegate-only"):
            self.register(OnlySomeFiles(os.environ["DONEGATE_ONLY"]), "donegate-only")
        if os.environ.get("DONEGATE_SHARED") and not self.has_plugin("donegate-shared"):
            self.register(SharedCode(os.environ["DONEGATE_SHARED"]), "donegate-shared")
        return consider_env(self, *args, **named)

    manager.consider_env = with_our_plugin


def _locate(test: "Any") -> "tuple[str, str, int]":
    """The file, name and line of a unittest case, or of what stands in for one."""
    if hasattr(test, "_subDescription"):
        file, name, line = _locate(test.test_case)
        return file, f"{name} {test._subDescription()}", line
    kind = type(test)
    if kind.__module__.partition(".")[0] in ("unittest", "doctest"):
        return "", test.id(), 0
    file = os.path.abspath(getattr(sys.modules.get(kind.__module__), "__file__", None) or "")
    method = getattr(test, "_testMethodName", "")
    code = getattr(getattr(kind, method, None), "__code__", None)
    line = code.co_firstlineno if code and os.path.abspath(code.co_filename) == file else 0
    return file, f"{kind.__qualname__}::{method}", line


def _last_error(traceback: str) -> str:
    lines = traceback.rpartition("Traceback (most recent call last):\n")[2].splitlines()
    start = next((at for at, line in enumerate(lines) if not line.startswith(" ")), 0)
    return "\n".join(lines[start:])


def _report_unittest(report: Report, result: "Any", started: "list[Any]") -> str:
    for place in started:
        report.case(place[0], place[1], "passed", place[2])
    outcomes = [(test, "skipped", str(why)) for test, why in result.skipped]
    outcomes += [(test, "skipped", "xfail") for test, _ in result.expectedFailures]
    outcomes += [(test, "failed", "unexpected success") for test in result.unexpectedSuccesses]
    outcomes += [(test, "failed", _last_error(why)) for test, why in result.failures]
    outcomes += [(test, "failed", _last_error(why)) for test, why in result.errors]
    incomplete = "unittest stopped early" if result.shouldStop else ""
    for test, status, message in outcomes:
        file, name, line = _locate(test)
        report.case(file, name, status, line, message)
        if status == "failed" and hasattr(test, "test_case"):
            file, name, line = _locate(test.test_case)
            report.case(file, name, status, line, "a subtest failed")
        elif status == "failed" and type(test).__name__ in ("_FailedTest", "_ErrorHolder"):
            incomplete = f"unittest could not set up {name}"
    return incomplete


def _hook_unittest(module: "Any") -> None:
    runner = module.TextTestRunner
    run = runner.run

    def reporting_run(self: "Any", *args: "Any", **named: "Any") -> "Any":
        if FOLDER not in os.environ:
            return run(self, *args, **named)
        report, make_result = Report("unittest"), self._makeResult
        started = []  # type: list[Any]

        def watched_result() -> "Any":
            result = make_result()
            start_test = result.startTest

            def watched_start(test: "Any") -> "Any":
                started.append(_locate(test))
                if report.has_had_enough(bool(result.failures or result.errors)):
                    result.stop()
                return start_test(test)

            result.startTest = watched_start
            return result

        self._makeResult = watched_result
        try:
            result = run(self, *args, **named)
        finally:
            del self._makeResult
        try:
            incomplete = _report_unittest(report, result, started)
        except Exception:  # a result class of the project's own
            incomplete = "the results of this unittest runner cannot be read"
        report.close(incomplete)
        return result

    runner.run = reporting_run


class _AfterImport:
    """A finder that finds nothing itself, and hooks a runner once it has loaded."""

    def __init__(self) -> None:
        self._hooks = {"_pytest.config": _hook_pytest, "unittest.runner": _hook_unittest}

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        hook = self._hooks.pop(name, None)
        if hook is None:
            return None
        finders = [each for each in sys.meta_path if hasattr(each, "find_spec")]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        loader = getattr(spec, "loader", None)  # type: Any
        if hasattr(loader, "path"):  # such a loader serves this one module only
            load = loader.exec_module

            def load_and_hook(module: "Any") -> None:
                del loader.exec_module
                load(module)
                try:
                    hook(module)
                except AttributeError:  # a version that we do not know: its text is read instead
                    pass

            loader.exec_module = load_and_hook
        return spec


def install() -> None:
    needed = (
        FOLDER in os.environ or "DONEGATE_ONLY" in os.environ or "DONEGATE_SHARED" in os.environ
    )
    if needed and not any(isinstance(each, _AfterImport) for each in sys.meta_path):
        sys.meta_path.insert(0, _AfterImport())
