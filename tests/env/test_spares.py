"""The sandboxes that a server starts ahead of its steps."""

import psutil
import pytest

from nitless.env.catalog import generate
from nitless.env.probing.running import keeping_spares
from nitless.env.reward import grade
from tests.app.deployment import wait_until

pytestmark = pytest.mark.usefixtures("sandbox")


def drivers():
    def is_driver(process):
        try:
            return "driver.py" in process.cmdline()
        except psutil.Error:
            return False

    return set(filter(is_driver, psutil.Process().children(recursive=True)))


def test_a_spare_serves_one_step_and_none_outlives_the_server():
    task = generate("security-audit", 0)
    mixed = [*task.answer[:2], task.answer[2].model_copy(update={"suggestion": "pass"})]
    alone = grade(task, mixed)
    with keeping_spares():
        assert grade(task, task.answer).total == 1
        [first] = wait_until(drivers)
        assert grade(task, mixed) == alone
        assert not first.is_running()
        [second] = wait_until(drivers)
    assert (alone.fixed, psutil.wait_procs([second], timeout=30)[1]) == (2, [])


def test_a_spare_that_died_while_waiting_costs_no_fix():
    task = generate("bug-detect", 0)
    with keeping_spares():
        grade(task, task.answer)
        [spare] = wait_until(drivers)
        spare.kill()
        assert grade(task, task.answer).total == 1
