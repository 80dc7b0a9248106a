import pytest
from support.agent import Agent, InProcessAgent, check


class Desk:
    """A repository whose one check passes while `value` holds a word that starts with "good"."""

    def __init__(self, repo):
        self.repo = repo
        self.counter = repo.path.parent / "runs"
        self.counter.write_text("")
        self.run = f"echo >> '{self.counter}'; grep ^good value"
        self.check = check(self.run)

    def start(self, toml=None, files=None, real=False, prompt="Do the task."):
        toml = self.check if toml is None else toml
        self.repo.commit(
            {"value": "good\n", **({"donegate.toml": toml} if toml else {}), **(files or {})}
        )
        agent = (Agent if real else InProcessAgent)(self.repo)
        if prompt:
            agent.prompt(prompt)
        return agent

    @property
    def runs(self):
        return len(self.counter.read_text())


@pytest.fixture
def desk(repo):
    return Desk(repo)
