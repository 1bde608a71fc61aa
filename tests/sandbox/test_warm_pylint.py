import multiprocessing
import tempfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from nitless.sandbox.warm_pylint import Message, WarmPylint


@pytest.fixture(scope="module")
def pylint():
    warm = WarmPylint(lambda: "import string\n")
    yield warm
    warm.close()


def unused_on(line):
    return '"""A module."""\n' + "\n" * (line - 2) + "import string\n"


def is_answered(pylint, line):
    return pylint.lint(unused_on(line)) == [Message(line, "unused-import", "Unused import string")]


def test_code_is_not_run(pylint, tmp_path):
    code = f'"""Café."""\nopen("{tmp_path}/ran", "w").close()\n'
    assert "unspecified-encoding" in {message.symbol for message in pylint.lint(code)}
    assert not list(tmp_path.iterdir())


def test_an_answer_does_not_depend_on_earlier_requests(pylint):
    code = '"""A module."""\nimport string\nprint(string.extra)\n'
    before = pylint.lint(code)
    pylint.lint("# pylint: disable=all\nimport string\nstring.extra = 1\n")
    assert pylint.lint(code) == before
    assert [message.symbol for message in before] == ["no-member"]


def test_threads_get_their_own_answers(pylint):
    with ThreadPoolExecutor(12) as pool:
        assert all(pool.map(lambda line: is_answered(pylint, line), range(2, 14)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_processes_get_their_own_answers(pylint):
    def check(line):
        assert is_answered(pylint, line)

    check(2)
    children = [multiprocessing.get_context("fork").Process(target=check, args=[n]) for n in (3, 4)]
    for child in children:
        child.start()
    check(5)
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0]
    check(6)


def test_a_dead_worker_is_replaced_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    warm, others = WarmPylint(str), set(psutil.Process().children())
    assert is_answered(warm, 2)
    (worker,) = set(psutil.Process().children()) - others
    worker.kill()
    assert is_answered(warm, 3)
    warm.close()
    assert set(psutil.Process().children()) == others
    assert not list(tmp_path.iterdir())
