"""`donegate hook`: one payload in, one answer out. No crash may choose the exit code."""

from __future__ import annotations

import sys
import time

from donegate import clients, fastjson, gate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from donegate.clients import Reply

PAYLOAD_LIMIT = 256 * 2**20
PROBE_EVENT = "DonegateProbe"


def main(arguments: list[str]) -> int:
    started = time.monotonic()
    try:
        printed, complaint, code = reply(sys.stdin.buffer, arguments, started)
    except Exception as error:
        printed, complaint, code = _unreadable(error)
    for stream, text in ((sys.stdout, printed), (sys.stderr, complaint)):
        if text:
            stream.buffer.write(f"{text}\n".encode(errors="replace"))
            stream.flush()
    return code


def reply(source: BinaryIO, arguments: list[str], started: float) -> Reply:
    data = source.read(PAYLOAD_LIMIT)
    if len(data) == PAYLOAD_LIMIT:
        raise ValueError(f"it is larger than the limit of {PAYLOAD_LIMIT >> 20} MB")
    payload = fastjson.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    del data
    if not isinstance(payload, dict):
        raise ValueError("it is not a JSON object")
    if payload.get("hook_event_name") == PROBE_EVENT:
        return fastjson.dumps({"donegate": "ready"}), "", 0
    named = (
        "".join(arguments[arguments.index("--client") + 1 :][:1]) if "--client" in arguments else ""
    )
    client = clients.select(payload, named)
    event = client.parse(payload)
    if not event.name:
        raise ValueError("it names no event")
    return client.render(event, gate.answer(event, started, "--background" in arguments))


def _unreadable(error: Exception) -> Reply:
    """With no event to go by, a block could repeat for ever. Some clients read exit 1 as one."""
    from donegate.gate import faults

    message = faults.unreadable_payload(error)
    return fastjson.dumps({"systemMessage": message}), message, 0
