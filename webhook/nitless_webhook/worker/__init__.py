"""The worker process: it runs jobs and sweeps up."""
