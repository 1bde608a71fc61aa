"""Reviewing a pull request on GitHub, and saying each thing there once."""
