"""Prometheus metrics. Those of jobs come from the database, so any web process has them all."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from nitless.store.app_tables import Job, JobState
from nitless_webhook.database import Database
from nitless_webhook.jobs import Queue


class Metrics(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database
        self.registry = CollectorRegistry()
        self.deliveries = Counter(
            "nitless_deliveries", "Deliveries, by result.", ["result"], registry=self.registry
        )
        self.answer_seconds = Histogram(
            "nitless_delivery_seconds", "Time to answer a delivery.", registry=self.registry
        )
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        counts, waited = Queue(self._database).census()
        jobs = GaugeMetricFamily("nitless_jobs", "Jobs that are kept, by state.", labels=["state"])
        for state in JobState:
            jobs.add_metric([state], counts.get(state, 0))
        yield jobs
        yield GaugeMetricFamily(
            "nitless_queue_seconds", "How long the oldest job is overdue.", waited
        )
        recent = Job.state == JobState.DONE, Job.run_at > time.time() - 3600
        with self._database.transaction() as session:
            mean = session.scalar(select(func.avg(Job.seconds)).where(*recent))
        yield GaugeMetricFamily(
            "nitless_job_seconds", "A job's mean time in the last hour.", mean or 0
        )
