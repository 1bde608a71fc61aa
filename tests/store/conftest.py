from tests.store.fixtures import postgres  # noqa: F401
