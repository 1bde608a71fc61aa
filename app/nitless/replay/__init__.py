"""Reviewing a repository's past, and seeing what became of each finding."""
