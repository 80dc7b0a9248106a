"""The hook's peak memory on its costliest paths, with the time of that one run."""

import shutil
import sys

from rig import Session

_PEAK = (
    "import sys, time; from donegate import hook; "
    "hook.reply(sys.stdin.buffer, [], time.monotonic()); "
    "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
)


def peak(rig, root, payload):
    """Seconds, and megabytes of the hook's own process. Git's and a check's are apart from it."""
    seconds, said = rig.run(f'python -c "{_PEAK}"', root, payload)
    return seconds, int(said) >> 10


def _show(label, seconds, megabytes):
    print(f"{label:<56}{seconds * 1000:>9,.0f} ms {megabytes:>5} MB", flush=True)


def _request(rig, root, label, change):
    session = Session(root)
    rig.run("donegate hook", root, session.event("UserPromptSubmit", prompt="Fix it."))
    before, after = session.call("Bash", {"command": change})
    first = peak(rig, root, before)
    rig.run(change, root)
    rig.run("donegate hook", root, after)
    _show(label, *peak(rig, root, session.stop()))
    return first


def trees(rig, files):
    root = rig.synthetic(files)
    shutil.rmtree(f"{rig.env['HOME']}/.local/state/donegate")
    first = "pkg0/mod0/file0.py"
    some = f"git ls-files '*.py' | head -{files // 10} | xargs"
    changes = {
        "one edit": f"echo 'pass' >> {first}",
        "a rename": f"sed -i s/function_0/renamed/ {first}",
        "a deleted file": f"rm {first}",
        "a deleted test": "rm test_it.py",
        "a failure, compared with the old code": "touch broken",
        "edits to a tenth of the files": f"{some} sed -i 's/return /return -/'",
        "a tenth of the files deleted": f"{some} rm",
    }
    for number, (label, change) in enumerate(changes.items()):
        rig.synthetic(files)
        (root / "test_it.py").write_text("def test_it():\n    assert 1 + 1 == 2\n")
        check = f"test ! -e broken # {number}"  # a new one each time, with no pass on record
        (root / "donegate.toml").write_text(f'[[check]]\nname = "trivial"\nrun = "{check}"\n')
        seeding = _request(rig, root, f"{files:,} files: stop after {label}", change)
        if not number:
            _show(f"{files:,} files: first snapshot", *seeding)
        rig.run("rm -f broken test_it.py", root)


def suites(rig, sizes):
    root = rig.synthetic(100)
    for tests in sizes:
        (root / "donegate.toml").write_text(
            f'[[check]]\nname = "tests"\nrun = "{sys.executable} -m unittest"\ntimeout = 600\n'
        )
        (root / "test_it.py").write_text(
            "import os, unittest\nclass Many(unittest.TestCase): pass\n"
            f"for n in range({tests}):\n"
            "    setattr(Many, f'test_{n}', lambda it: it.assertFalse(os.path.exists('broken')))\n"
        )
        _request(rig, root, f"stop with {tests:,} tests passing", "echo >> test_it.py")
        _request(rig, root, f"stop with {tests:,} tests failing", "touch broken")
        _request(rig, root, f"stop with {tests:,} tests failing as before", "echo >> test_it.py")
        rig.run("rm broken test_it.py", root)
