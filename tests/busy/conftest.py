import pytest

from tests.action.conftest import step  # noqa: F401
from tests.app.conftest import *  # noqa: F403
from tests.busy.team import ActionTeam, AppTeam


@pytest.fixture(params=["action", "app"])
def team(request, hub, repo):
    """Each test runs twice: with the Action, and with the App."""
    if request.param == "action":
        return ActionTeam(hub, repo, request.getfixturevalue("step"))
    return AppTeam(hub, repo, request.getfixturevalue("service"))
