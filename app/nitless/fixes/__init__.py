"""Applying a candidate fix, and checking it on a copy."""
