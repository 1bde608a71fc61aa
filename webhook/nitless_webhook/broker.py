"""The broker only wakes workers. A message holds no work, so a lost or doubled one does no harm."""

import os
import ssl

from celery import Celery

WORK = "nitless.work"
_MOST_WAKES = 8
_WAKE_SECONDS = 60
# A request that wakes the workers must not wait for Redis to come back.
_REDIS = {"socket_timeout": 5, "socket_connect_timeout": 2, "max_retries": 0}


def open_broker(url: str | None) -> Celery:
    """With no address, one inside this process."""
    # These would outrank the address given here.
    for name in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL"):
        os.environ.pop(name, None)
    celery = Celery("nitless", broker=url or "memory://localhost", set_as_current=False)
    if url and url.startswith("rediss:"):
        # kombu would take any certificate. Options in the address still outrank this.
        celery.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    celery.conf.update(
        task_default_queue="nitless",
        task_ignore_result=True,
        task_publish_retry=False,
        # So that a busy worker leaves a message to an idle one.
        task_acks_late=bool(url),
        worker_prefetch_multiplier=1 if url else 0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options=_REDIS if url else {"polling_interval": 0.05},
    )
    return celery


def wake(celery: Celery, jobs: int) -> None:
    """A woken worker goes on until nothing is due, so a few messages are enough."""
    for _ in range(min(jobs, _MOST_WAKES)):
        celery.send_task(WORK, expires=_WAKE_SECONDS, ignore_result=True)
