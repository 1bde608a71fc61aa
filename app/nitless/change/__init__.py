"""Both sides of a change, read from git objects: hunks, line tracking and syntax outlines."""
