"""The failures that end a command or a bot, each with one sentence for a person."""


class ClientError(Exception):
    """A failure whose text is one line that is safe to print."""


class UsageError(ClientError):
    """The command line is wrong."""


class LinkError(ClientError):
    """The server could not be reached, or was lost. Another try may work."""


class RefusedError(ClientError):
    """The server said no, and would again. `code` is the protocol's."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class OutputClosedError(Exception):
    """Nobody reads what we print any more."""


def first_leaf(error: BaseException) -> BaseException:
    """The exception itself, or the first within however many groups trio put around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
