"""The `bug-detect` task: working code with injected faults."""
