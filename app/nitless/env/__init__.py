"""A training environment for code reviewers."""
