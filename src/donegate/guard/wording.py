"""What the guard says. Each refusal names the next step."""

from __future__ import annotations

import os
import shlex

_EXEMPT = (
    "If it holds no secret, the person can list it under [guard] allow in donegate.toml "
    "and install again."
)


def exposure(name: str, path: str, verb: str, advice: str) -> str:
    if not advice:
        advice = "Give its path to the program that needs it, or ask the person."
        base = os.path.basename(os.path.realpath(path) if os.path.islink(path) else path)
        if ".env" in base or base.endswith((".vars", "rc", "credentials")):
            advice = (
                f"`donegate keys {shlex.quote(path)}` lists its names without the values. "
                "A program may load the file itself, as long as nothing prints the values."
            )
    return f"donegate: this would {verb} the contents of {name}, a secret file. {advice} {_EXEMPT}"


def loss(name: str, change: str) -> str:
    return (
        f"donegate: this would {change} {name}, a secret file that git may be unable to restore. "
        "Tell the person what to change in it, or put new settings in a template such as "
        f".env.example. {_EXEMPT}"
    )


def taken_along(name: str, verb: str) -> str:
    return (
        f"donegate: this would also {verb} {name}, a secret file. "
        "Leave it out, or let the person decide."
    )


def gate_change(doing: str) -> str:
    return (
        f"donegate: this would {doing}, which changes the gate itself. That is for the person to "
        "decide. If nobody can approve it now, go on without it and say what you would change."
    )


def unreadable(cause: str) -> str:
    return (
        f"donegate: this call cannot be checked, as it has {cause}. "
        "Split it into simpler commands, and put long text in a file first."
    )
