"""The one place that starts analyzers, and the scratch copy that they read."""
