"""Failures that donegate expects, as opposed to its own crashes."""


class GateError(Exception):
    """The job cannot be done. The message names the cause and, where known, the fix."""


class UsageError(GateError):
    """A command was called wrongly."""


class ConfigError(GateError):
    """`donegate.toml` cannot be used."""
