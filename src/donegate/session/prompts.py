"""From what the person typed to a request and its requirements."""

from __future__ import annotations

from donegate import session, state
from donegate.session.memory import Memory
from donegate.session.request import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event

LIST_SIZES = range(2, 8)
LONGEST_LIST = 20_000  # characters; anything longer is a pasted document
PROMPT_KEPT = 4000
REQUIREMENT_KEPT = 400

_BULLETS = "-*+•◦▪‣●・–—(（①②③④⑤⑥⑦"
_ASSENT = frozenset(
    "y yes yep yeah ok okay sure please do it that go ahead on continue proceed sounds good "
    "lgtm ja oui si sí sim да はい 好 好的 继续".split()
)


def receive(event: Event, text: str, root: str) -> Request | None:
    """Begin a request, or continue the running one. `text` is masked. None for a repeat."""
    with session.lock(event.session):
        journal = session.latest(event.session)
        previous = Request(journal) if journal else None
        running = previous if previous and previous.prompt_seen and not previous.closed else None
        items = list_items(text)
        entry = {
            "text": text[:PROMPT_KEPT],
            "turn": event.turn,
            "root": root,
            "client": event.client,
            "is_list": bool(items),
        }
        if running and event.turn and event.turn in _turns(running):
            if any(seen["text"] == entry["text"] for seen in running.of_kind("prompt")):
                return None  # the hook is wired twice
            running.add("prompt", **entry, requirements=items)
            return running
        if _is_assent(text) and running:  # "go on" after an interrupt
            items, entry["is_list"] = list(running.requirements.values()), running.is_list
        elif _is_assent(text) and (offer := Memory(event.session).last_message):
            entry["text"] = text = f"{text.strip()}, in reply to: {offer}"
        request = Request(session.Journal(event.session, state.unique_name()))
        request.add("prompt", **entry, requirements=items or [shorten(text)])
        if running:
            _hand_over(running, request)
        session.make_current(request.journal)
        return request


def note_notification(event: Event) -> None:
    """It begins a new turn of the same request, and a prompt typed then belongs to that turn."""
    if event.turn and (journal := session.latest(event.session)):
        journal.add("notified", turn=event.turn)


def _turns(request: Request) -> set[str]:
    return {entry["turn"] for entry in request.entries if "turn" in entry}


def _hand_over(interrupted: Request, request: Request) -> None:
    """Work that no stop has judged stays in view: the next request inherits its base."""
    for at in (*(entry["at"] for entry in interrupted.of_kind("resumed")), request.started):
        request.add("resumed", at=at)
    for entry in interrupted.of_kind("wrote"):
        root, agent = entry["root"], entry["agent"]
        request.add("wrote", root=root, agent=agent)
        for owner in {agent, session.MAIN}:
            if base := state.read(interrupted.journal.base_file(root, owner)):
                state.write(request.journal.base_file(root, owner), base)


def _is_assent(text: str) -> bool:
    words = [word.strip(".,!。") for word in text[:200].lower().split()]
    return bool(words) and _ASSENT.issuperset(words)


def shorten(text: str) -> str:
    line = " ".join(text[: 4 * REQUIREMENT_KEPT].split())
    return line if len(line) <= REQUIREMENT_KEPT else f"{line[: REQUIREMENT_KEPT - 3]}..."


def list_items(text: str) -> list[str]:
    """The items of a short list. Empty for any other prompt, such as a pasted plan or log."""
    starts = [line.lstrip()[:2] for line in text[:LONGEST_LIST].splitlines() if line.strip()]
    marked = sum(s[0] in _BULLETS or s[0].isdigit() or s.endswith((")", ".")) for s in starts)
    if len(text) > LONGEST_LIST or marked < LIST_SIZES.start:
        return []  # without loading a Markdown parser
    from donegate.session.lists import top_level_items

    items = top_level_items(text)
    return [shorten(item) for item in items] if len(items) in LIST_SIZES else []
