import pytest

from tests import services


@pytest.fixture(scope="session")
def postgres():
    services.require()
    with services.postgres() as server:
        # No test cuts the power, and syncing each one's database would take longer than they do.
        server.sql("ALTER SYSTEM SET fsync = off")
        server.sql("SELECT pg_reload_conf()")
        yield server
