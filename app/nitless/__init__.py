"""Nitless reviews pull requests.

The Python API is the names in `__all__`. Every submodule is private and may change in any release.
"""

__all__ = ["__version__"]

__version__ = "0.1.0"
