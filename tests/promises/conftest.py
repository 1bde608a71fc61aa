import pytest

from tests.github.fixtures import *  # noqa: F403
from tests.promises.sampling import SAMPLES
from tests.store.fixtures import postgres  # noqa: F401


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)
def samples(request):
    """What one version wrote. Never edit it to make a test pass."""
    return request.param
