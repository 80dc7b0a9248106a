"""Each hook event and each command, on synthetic repositories."""

import itertools
import time

import memory
from rig import BASELINE, Session, interleave, show

HOOK = "donegate hook"
ORDINARY = "python -m pytest -q tests 2>&1 | tail -5"
OTHER_COMMANDS = {
    "a commit": "git add -A && git commit -m \"$(cat <<'EOF'\nFix it\nEOF\n)\"",
    "rg": "rg -n handler",
    "a loop": 'for f in a b; do wc -l "$f"; done',
}


def tool_calls(rig, files, rounds):
    root = rig.synthetic(files)
    (root / ".git/info/exclude").write_text(".env\n")
    (root / ".env").write_text("API_KEY=made-up-for-the-benchmark\n")
    session, file = Session(root), {"file_path": str(root / "pkg0/mod0/file0.py")}
    rig.run(HOOK, root, session.event("UserPromptSubmit", prompt="Fix it."))
    bash, edit = session.call("Bash", {"command": ORDINARY}), session.call("Edit", file)
    events = {
        "before Read": session.call("Read", file)[0],
        "before Bash": bash[0],
        "after Bash": bash[1],
        "before Edit": edit[0],
        "after Edit": edit[1],
        "before Grep, for file names": session.call("Grep", {"pattern": "handler"})[0],
        "before Grep, for lines": session.call(
            "Grep", {"pattern": "handler", "output_mode": "content"}
        )[0],
        **{
            f"before Bash, {label}": session.call("Bash", {"command": command})[0]
            for label, command in OTHER_COMMANDS.items()
        },
        "UserPromptSubmit": Session(root).event("UserPromptSubmit", prompt="Fix it."),
        "SessionStart": session.event("SessionStart", source="startup"),
        "Notification": session.event("Notification", message="Waiting."),
        "ConfigChange": session.event("ConfigChange", source="local_settings"),
    }
    for label, payload in events.items():
        commands = {"donegate": HOOK, "guard.sh": str(BASELINE / "guard.sh")}
        if rig.peers and label.startswith("before"):
            commands["cc-safety-net"] = "cc-safety-net hook --claude-code"
        show(f"{files:,} files: {label}", _race(rig, root, commands, payload, rounds))
    (root / ".env").unlink()


def _race(rig, root, commands, payload, rounds):
    contenders = {
        name: lambda command=command: rig.run(command, root, payload, (0, 2))[0]
        for name, command in commands.items()
    }
    return interleave(contenders, rounds)


def stops(rig, files, rounds):
    root = rig.synthetic(files)
    session, numbers = Session(root), itertools.count(time.time_ns())
    file = root / "pkg0/mod0/file0.py"
    # Peers run their checks whatever the event, so two rows say all there is about them.
    peers = rig.peers
    first_calls = []

    def edit():
        file.write_text(f"def function_0():\n    return {next(numbers)}\n")

    def request():
        rig.run(HOOK, root, session.event("UserPromptSubmit", prompt="Fix it."))
        before, after = session.call("Edit", {"file_path": str(file)})
        first_calls.append(rig.run(HOOK, root, before)[0])
        edit()
        rig.run(HOOK, root, after)

    def ours(payload):
        seconds, said = rig.run(HOOK, root, payload)
        assert '"verified: ' in said, said
        return seconds

    def race(label, contender, prepare=lambda: None, peers=()):
        def theirs(command):
            prepare()
            return rig.run(command, root, session.stop())[0]

        others = {"stop.sh": str(BASELINE / "stop.sh"), **dict(peers)}
        rivals = {name: lambda command=command: theirs(command) for name, command in others.items()}
        show(f"{files:,} files: {label}", interleave({"donegate": contender, **rivals}, rounds))

    race("stop after one edit", lambda: request() or ours(session.stop()), edit, peers)
    show(
        f"{files:,} files: first call that can write",
        {"donegate": sorted(first_calls)[rounds // 2]},
    )
    time.sleep(1.1)
    race("stop, tree unchanged", lambda: ours(session.stop()), peers=peers)
    race("the same, only Stop wired", lambda alone=Session(root): ours(alone.stop()))  # noqa: B008
    race("TaskCompleted", lambda: rig.run(HOOK, root, session.event("TaskCompleted"))[0])

    def question(name, **fields):
        rig.run(HOOK, root, session.event("UserPromptSubmit", prompt="Why?"))
        return rig.run(HOOK, root, session.stop(name, **fields))[0]

    race("stop after a question", lambda: question("Stop"))
    race("SubagentStop of a reader", lambda: question("SubagentStop", agent_id="a", agent_type="x"))


def commands(rig, files, rounds):
    root = rig.synthetic(files)
    (root / "pkg0/mod0/file0.py").write_text("def renamed():\n    return 0\n")
    (root.parent / "sample.env").write_text("NAME=value\n")
    lines = [
        *("claim R1 --did x --proof pytest", "judge F1 fine", "verify", "verify --base main"),
        *("status", "why", "report", "impact", "keys ../sample.env", "doctor", "audit"),
        *("install --dry-run", "trust", "prune"),
    ]
    for line in lines:
        timed = {"donegate": lambda line=line: rig.run(f"donegate {line}", root, ok=(0, 1))[0]}
        show(f"{files:,} files: donegate {line.split(' --did')[0]}", interleave(timed, rounds))


def growth(rig, rounds):
    """Ten times the output or the history should cost at most ten times as much."""
    root = rig.synthetic(100)
    for megabytes in (1, 10, 100, 1000):
        flood = f"head -c {megabytes}000000 < <(yes 'a line of output'); false"
        (root / "donegate.toml").write_text(f'[[check]]\nname = "loud"\nrun = "{flood}"\n')
        red = {"donegate": lambda: rig.run(HOOK, root, Session(root).stop(), ok=(2,))[0]}
        _, peak = memory.peak(rig, root, Session(root).stop())
        show(f"red stop, {megabytes:,} MB of output (peak {peak} MB)", interleave(red, rounds))
    root = rig.synthetic(100)
    for calls in (100, 1_000, 10_000):
        session = Session(root)
        rig.run(HOOK, root, session.event("UserPromptSubmit", prompt="Fix it."))
        payloads = (
            p for n in range(calls) for p in session.call("Bash", {"command": f"make t{n}"})
        )
        code = (
            "import io, sys; from donegate import hook; "
            "[hook.reply(io.BytesIO(line), [], 0) for line in sys.stdin.buffer]"
        )
        rig.run(f'python -c "{code}"', root, "\n".join(payloads))
        (root / "pkg0/mod0/file0.py").write_text(f"def function_0():\n    return {calls}\n")
        stop = {"donegate": lambda session=session: rig.run(HOOK, root, session.stop())[0]}
        _, peak = memory.peak(rig, root, session.stop())
        show(f"stop after {calls:,} tool calls (peak {peak} MB)", interleave(stop, rounds))
