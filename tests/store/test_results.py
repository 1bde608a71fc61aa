"""The store of graders' results."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from nitless.change.git import Repository
from nitless.store import results
from nitless.store.results import Results
from tests.project import Project


@pytest.fixture
def file(tmp_path):
    return tmp_path / "results.db"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("NITLESS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def mirror_of(project, directory):
    mirror = Repository.create(directory)
    mirror.run("fetch", "--quiet", project.directory.as_uri(), "main")
    return mirror


def test_a_value_is_found_only_by_its_key_and_repository(file):
    Results(file, "shop").put({"a": b"one", "b": b"two"})
    assert Results(file, "shop").get(["a", "c"]) == {"a": b"one"}
    assert Results(file, "blog").get(["a", "b"]) == {}


def test_the_oldest_values_make_room(file):
    store = Results(file, "shop", most_bytes=200_000)
    for number in range(100):
        store.put({str(number): bytes(10_000)})
    assert list(store.get(["0", "99"])) == ["99"]
    assert file.stat().st_size < 250_000


def test_a_value_is_forgotten_after_a_month(file, monkeypatch):
    store, later = Results(file, "shop"), time.time() + 31 * 24 * 3600
    store.put({"old": b"the first value"})
    monkeypatch.setattr(time, "time", lambda: later)
    assert store.get(["old"]) == {}
    store.put({"new": b"two"})
    assert b"the first value" not in file.read_bytes()


@pytest.mark.parametrize("kept", [slice(10, None), slice(5000)], ids=["beheaded", "cut"])
def test_a_damaged_file_is_empty_and_then_replaced(file, kept):
    store = Results(file, "shop")
    store.put({"a": b"one"})
    file.write_bytes(file.read_bytes()[kept])
    assert store.get(["a"]) == {}
    store.put({"a": b"two"})
    assert store.get(["a"]) == {"a": b"two"}


def test_a_damaged_value_is_not_believed(file):
    store = Results(file, "shop")
    store.put({"a": b"line 17"})
    file.write_bytes(file.read_bytes().replace(b"line 17", b"line 71"))
    assert store.get(["a"]) == {}


def test_a_file_that_cannot_be_opened_holds_nothing(file):
    file.mkdir()
    store = Results(file, "shop")
    store.put({"a": b"one"})
    assert store.get(["a"]) == {}


def test_a_file_that_stays_locked_is_left_alone(file, monkeypatch):
    monkeypatch.setattr(results, "_WAIT_SECONDS", 0)
    store = Results(file, "shop")
    store.put({"a": b"one"})
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        store.put({"b": b"two"})
        assert store.get(["a"]) == {}
    assert store.get(["a", "b"]) == {"a": b"one"}


def test_writers_side_by_side_lose_nothing(file, monkeypatch):
    monkeypatch.setattr(results, "_WAIT_SECONDS", 60)
    values = {str(number): str(number).encode() for number in range(40)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: Results(file, "shop").put({key: values[key]}), values))
    assert Results(file, "shop").get(values) == values


def test_scratch_mirrors_of_one_repository_share_results(project, home, tmp_path):
    other = Project(tmp_path / "other")
    project.commit()
    other.commit()
    Results.of(mirror_of(project, tmp_path / "first")).put({"a": b"one"})
    assert Results.of(mirror_of(project, tmp_path / "second")).get(["a"]) == {"a": b"one"}
    assert Results.of(mirror_of(other, tmp_path / "third")).get(["a"]) == {}


def test_a_mirror_in_the_home_holds_its_own_results(project, home):
    project.commit()
    Results.of(mirror_of(project, home / "mirror")).put({"a": b"one"})
    assert list(home.rglob("results.db")) == [home / "mirror/results.db"]


def test_nothing_is_kept_in_the_reviewed_tree(project, monkeypatch):
    monkeypatch.setenv("NITLESS_HOME", str(project.directory / ".home"))
    assert Results.of(Repository(project.directory.resolve())) is None
    assert not (project.directory / ".home").exists()
