"""Failures that the user can act on. Each carries a one-line message and an exit code."""


class MemcuratorError(Exception):
    """Something could not be done; the message names the cause."""

    exit_code = 1


class Blocked(MemcuratorError):
    """The store cannot be read or written. Nothing was changed."""

    exit_code = 3

    def __str__(self) -> str:
        return f"BLOCKED: {super().__str__()}"


class InvalidChange(MemcuratorError):
    """One change of a batch cannot be made, so none was."""

    def __init__(self, position: int, reason: str) -> None:
        super().__init__(f"change {position + 1}: {reason}")
        self.position = position
        self.reason = reason


class Clash(InvalidChange):
    """The entry that a change was made against has moved on since."""


class Cancelled(MemcuratorError):
    """The user stopped a long job. Progress callbacks raise it to unwind the worker."""
