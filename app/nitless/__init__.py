"""Nitless reviews pull requests.

The Python API is the names in `__all__`. Every submodule is private and may change in any release.
"""

from typing import TYPE_CHECKING

from nitless.errors import NitlessError

if TYPE_CHECKING:
    from nitless.debug.debugging import debug_file

__all__ = ["NitlessError", "__version__", "debug_file"]

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Every command imports this module, and few need the repair loop."""
    if name != "debug_file":
        raise AttributeError(f"module 'nitless' has no attribute {name!r}")
    from nitless.debug.debugging import debug_file

    return debug_file
