"""The address that Celery really uses."""

import ssl

from nitless_webhook.broker import open_broker


def test_another_programs_celery_variables_are_not_obeyed(monkeypatch):
    for name in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL"):
        monkeypatch.setenv(name, "redis://127.0.0.1:2/0")
    celery = open_broker("redis://127.0.0.1:1/0")
    assert celery.connection_for_read().port == celery.connection_for_write().port == 1


def test_a_certificate_is_checked_unless_the_address_says_otherwise():
    def required(url):
        return open_broker(url).connection_for_write().ssl["ssl_cert_reqs"]

    assert required("rediss://127.0.0.1:1/0") == ssl.CERT_REQUIRED
    assert required("rediss://127.0.0.1:1/0?ssl_cert_reqs=none") == ssl.CERT_NONE
