"""The repair loop: run a failing program, and find a fix that makes it work."""
