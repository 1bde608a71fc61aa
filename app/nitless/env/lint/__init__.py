"""The `lint-fix` task."""
