"""Python's exceptions, as a failed case's message."""

import sys

from .places import is_own


class MistakeError(Exception):
    """The user's code doesn't keep to the contract. The message says all."""


class EndedError(BaseException):
    """The case has failed or been skipped, and the host knows why. The user's handlers miss it."""


def hint(error: BaseException, callers: set[str]) -> str:
    """For what goes wrong because the code runs here. `callers` are the harness's functions."""
    if isinstance(error, ModuleNotFoundError):
        return (
            f"This is the Python in {sys.prefix}. --python PATH chooses one with your packages.\n"
        )
    if isinstance(error, SystemExit) and "import_file" in callers:
        return 'Importing the file ran it. Put that under `if __name__ == "__main__":`.\n'
    if isinstance(error, TypeError | AttributeError) and "loss" in callers:
        return "`loss` is called with the model's output and the whole batch, not its labels.\n"
    return ""


def traceback_of(error: BaseException) -> str:
    """Without the harness's frames."""
    import traceback  # only a failure pays for it

    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        link.stack[:] = [
            frame
            for frame in link.stack
            if not is_own(frame.filename) and "importlib" not in frame.filename
        ]
        link = link.__cause__ or link.__context__
    return "".join(report.format()).rstrip()


def describe(error: BaseException) -> str:
    """The exception's own first line, then its traceback."""
    if isinstance(error, MistakeError):
        return str(error)
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    advice = hint(error, {frame.name for frame in frames if is_own(frame.filename)})
    headline = f"{type(error).__name__}: {error}".splitlines()[0]
    return f"Python raised {headline}\n{advice}{traceback_of(error)}"
