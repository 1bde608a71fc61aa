"""When one of these fails after a change to pyproject.toml, run scripts/lock."""

import re

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from nitless.graders.languages import zizmor

from .support import PROJECT, ROOT

RUNTIME = PROJECT["project"]["dependencies"] + PROJECT["build-system"]["requires"]
DECLARED = {
    "runtime": RUNTIME,
    "server": [*RUNTIME, "nitless[server]"],
    "env": [*RUNTIME, "nitless[env]"],
    "dev": [*RUNTIME, "nitless[all]", *PROJECT["dependency-groups"]["dev"]],
}
each_lock = pytest.mark.parametrize("lock", DECLARED)


def text_of(lock: str) -> str:
    return (ROOT / f"requirements/{lock}.txt").read_text(encoding="utf-8")


def entries(lock: str) -> list[str]:
    lines = text_of(lock).replace("\\\n", "").splitlines()
    return [line for line in lines if not line.startswith("#")]


def pins(lock: str) -> set[tuple[str, str]]:
    return {re.match(r"(\S+)==(\S+)", entry).groups() for entry in entries(lock)}


def with_extras(declared: list[str]):
    for requirement in map(Requirement, declared):
        if requirement.name != "nitless":
            yield requirement
            continue
        for extra in requirement.extras:
            yield from with_extras(PROJECT["project"]["optional-dependencies"][extra])


@each_lock
def test_every_declared_requirement_is_pinned_within_its_bounds(lock):
    locked = pins(lock)
    for requirement in with_extras(DECLARED[lock]):
        versions = [v for name, v in locked if name == canonicalize_name(requirement.name)]
        fitting = list(requirement.specifier.filter(versions))

        assert fitting, f"{requirement} is not in {lock}.txt; run scripts/lock"
        # Under a marker, the other pins may be meant for other platforms.
        assert requirement.marker or fitting == versions, requirement


@each_lock
def test_every_entry_is_one_version_with_hashes(lock):
    shape = r"[a-z0-9-]+==[\w.!]+( ; [\w .'\"=<>!()*]+)?( +--hash=sha256:[0-9a-f]{64})+"

    assert [entry for entry in entries(lock) if not re.fullmatch(shape, entry)] == []


@each_lock
def test_no_address_or_path_is_named(lock):
    lines = text_of(lock).replace("scripts/lock", "").splitlines()

    assert [line for line in lines if "/" in line] == []


def test_users_get_the_versions_that_are_tested():
    assert pins("runtime") <= pins("server") <= pins("dev")
    assert pins("runtime") <= pins("env") <= pins("dev")


@pytest.mark.parametrize("lock", ["runtime", "server", "env"])
def test_a_users_lock_holds_no_test_tools(lock):
    assert {"pytest", "mypy", "pygithub"}.isdisjoint(name for name, _ in pins(lock))


def test_the_hint_for_a_missing_zizmor_names_the_versions_of_the_extra():
    [declared] = PROJECT["project"]["optional-dependencies"]["languages"]

    assert f"pip install '{declared}'" in zizmor._HOW_TO_GET
