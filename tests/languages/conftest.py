import pytest

from tests.toolchains import needs


@pytest.fixture(scope="session")
def tools(_own_environment):
    needs("oxlint", "shellcheck")
