"""The broker only wakes workers. A message holds no work, so a lost or doubled one does no harm."""

from celery import Celery

WORK = "nitless.work"
_MOST_WAKES = 8
_WAKE_SECONDS = 60


def open_broker(url: str | None) -> Celery:
    """With no address, one inside this process."""
    address = url or "memory://localhost"
    celery = Celery("nitless", broker=address, set_as_current=False)
    # These would otherwise outrank the address given here.
    celery.conf.update(broker_read_url=address, broker_write_url=address)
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
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2}
        if url
        else {"polling_interval": 0.05},
    )
    return celery


def wake(celery: Celery, jobs: int) -> None:
    """A woken worker goes on until nothing is due, so a few messages are enough."""
    for _ in range(min(jobs, _MOST_WAKES)):
        celery.send_task(WORK, expires=_WAKE_SECONDS, ignore_result=True)
