"""The one place that turns Python's text into a syntax tree."""

import ast
import threading
import warnings

# Besides bad syntax: a null byte, and code that is nested too deeply.
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# Graders run in threads. Some releases of Python 3.11 and 3.12 keep one depth count for all of
# them, and raise `SystemError` if two parse at once. The warning filters are shared too.
_IN_TURN = threading.Lock()


def parse_python(text: str) -> ast.Module:
    """Raises one of `UNPARSABLE`. Warnings about other people's code are not ours to show."""
    with _IN_TURN, warnings.catch_warnings(action="ignore"):
        return ast.parse(text)
