import pytest

from donegate import config, formatting
from donegate.events import Event, Tool


@pytest.fixture
def edit(repo):
    """Write a file as an agent's tool would, run the hook, and return its text and the note."""

    def run(name, content, told=True):
        file = repo.path / name
        original = file.read_bytes().decode(errors="replace") if file.exists() else ""
        mode = file.stat().st_mode if file.exists() else None
        repo.write(name, content)
        if mode:
            file.chmod(mode)
        tool = Tool(
            kind="edit",
            name="Write",
            input={},
            paths=(str(file),),
            original=original if told else None,
        )
        event = Event(
            kind="after_tool", name="after", client="test", session="s", cwd=repo.root, tool=tool
        )
        note = formatting.after_edit(event, config.load(repo.root))
        assert not list(file.parent.glob("donegate_*"))
        return file.read_bytes().decode(errors="replace"), note

    return run
