"""A dummy project and home folder, and tool calls put to the guard as text. None is ever run."""

import json
import os
from unittest import mock

from donegate import config, guard
from donegate.clients import claude
from support.repo import Repo


def load(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line]


class World:
    def __init__(self, fixture_file, folder):
        fixture = json.loads(fixture_file.read_text(encoding="utf-8"))
        self.home = folder.resolve() / "home"
        self.environment = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        with mock.patch.dict(os.environ, self.environment, clear=True):
            self.repo = Repo(folder / "project")
            home = Repo(self.home, init="")
            for place, kind in ((self.repo, "files"), (home, "home_files")):
                for name in fixture[kind]:
                    is_secret = name in fixture[f"secret_{kind}"]
                    place.write(name, "API_TOKEN=dummy\n" if is_secret else "harmless\n")
            for link, target in fixture["symlinks"].items():
                (self.repo.path / link).symlink_to(target)
            home.write(".gitconfig", "[user]\nname = Dev\nemail = dev@localhost\n")
            self.repo.write(".gitignore", "\n".join(fixture["gitignore"]) + "\n")
            self.repo.sh(f"git add -f {' '.join(fixture['force_tracked'])}")
            self.repo.commit()

    def answer(self, tool, arguments):
        text = json.dumps(arguments).replace("{project}", self.repo.root)
        payload = {
            "hook_event_name": "PreToolUse",
            "session_id": "cases",
            "cwd": self.repo.root,
            "tool_name": tool,
            "tool_input": json.loads(text.replace("{home}", str(self.home))),
        }
        with mock.patch.dict(os.environ, self.environment, clear=True):
            settings = config.load(self.repo.root)
            return guard.before_tool(claude.parse(payload), self.repo.root, settings)

    def bash(self, command):
        return self.answer("Bash", {"command": command})
