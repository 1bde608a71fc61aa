"""The pipeline from a change to a report, and the ways to show a report."""
