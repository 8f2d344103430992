"""Python's exceptions, as a failed case's message."""

import sys
import traceback
from pathlib import Path


class MistakeError(Exception):
    """The user's code doesn't keep to the contract. The message says all."""


def hint(error: BaseException, callers: set[str]) -> str:
    """For what goes wrong because the code runs here. `callers` are the harness's functions."""
    if isinstance(error, ModuleNotFoundError):
        return (
            f"This is the Python in {sys.prefix}. "
            "`harness setup --python PATH` makes the harness use one with your packages.\n"
        )
    if isinstance(error, SystemExit) and "import_file" in callers:
        return 'Importing the file ran it. Put that under `if __name__ == "__main__":`.\n'
    if isinstance(error, TypeError | AttributeError) and "loss" in callers:
        return "`loss` is called with the model's output and the whole batch, not its labels.\n"
    return ""


def describe(error: BaseException) -> str:
    """The exception's own first line, then a traceback without the harness's frames."""
    if isinstance(error, MistakeError):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    own = str(Path(__file__).parent)
    advice = hint(error, {frame.name for frame in report.stack if frame.filename.startswith(own)})
    report.stack[:] = [
        frame for frame in report.stack if not frame.filename.startswith((own, "<frozen importlib"))
    ]
    headline = f"{type(error).__name__}: {error}".splitlines()[0]
    text = f"Python raised {headline}\n{advice}{''.join(report.format())}".rstrip()
    return text.encode(errors="backslashreplace").decode()
