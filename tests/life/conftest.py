from contextlib import ExitStack

import pytest

from tests.github.fixtures import hub  # noqa: F401
from tests.life.editions import Action, App
from tests.life.shop import Shop
from tests.standin.model import ModelStandIn


@pytest.fixture(params=[Action, App], ids=["action", "app"])
def nitless(request, shop, tmp_path):
    with ExitStack() as stack:
        yield request.param(shop, tmp_path, stack)


@pytest.fixture
def shop(hub, tmp_path):  # noqa: F811
    with ModelStandIn() as model:
        yield Shop(hub, model, tmp_path)
