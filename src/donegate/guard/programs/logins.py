"""Programs that print the login which they keep, or fetch secrets over a local file."""

from __future__ import annotations

import os

from donegate.guard.call import Options, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.call import Call

# How such a command starts, and where its program keeps the login.
_PRINTING = {
    "gh auth token": ".config/gh/hosts.yml",
    "aws configure export-credentials": ".aws/credentials",
    "aws configure get aws_secret_access_key": ".aws/credentials",
    "aws configure get aws_session_token": ".aws/credentials",
    "gcloud auth print-access-token": ".config/gcloud/credentials.db",
    "gcloud auth application-default print-access-token": ".config/gcloud/credentials.db",
    "git credential fill": ".git-credentials",
}
_ADVICE = "Hand the token straight to the program that needs it, as in TOKEN=$(...) program."


def run(call: Call) -> Stream:
    operands = Options(call.arguments, "--environment --git-branch --cwd --token").operands
    if call.name == "vercel" and operands[:2] == ["env", "pull"]:
        call.write("".join(operands[2:3]) or ".env.local", Stream())
    return printed(call)


def printed(call: Call) -> Stream:
    options = Options(call.arguments, "--profile")
    line = " ".join([call.name, *options.operands])
    if line.startswith("gh auth status") and options.has("-t --show-token"):
        line = "gh auth token"
    for start, file in _PRINTING.items():
        if line.startswith(start):
            return call.read([os.path.expanduser(f"~/{file}")]).replace(advice=_ADVICE)
    return Stream()
