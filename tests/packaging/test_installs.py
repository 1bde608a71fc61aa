"""Nitless as pip gives it to a user: no lock, no checkout."""

import shutil
import sys
import zipfile
from importlib.metadata import distributions

import pytest
from packaging.requirements import Requirement

from .support import BASE_PYTHON, PROJECT, copy_checkout, run

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("installs")]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    source = copy_checkout(tmp_path_factory.mktemp("source"))
    alone = {"GIT_CONFIG_GLOBAL": "/dev/null"}
    author = ("-c", "user.name=Dana", "-c", "user.email=dana@example.com")
    for command in (("init",), ("add", "--all"), (*author, "commit", "--message", "Release")):
        run("git", *command, cwd=source, env=alone)
    return source


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=source)
    [wheel] = folder.iterdir()
    return wheel


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """Shared, so that the dependencies are installed once."""
    venv = tmp_path_factory.mktemp("venv")
    run(BASE_PYTHON, "-m", "venv", "--without-pip", venv)
    yield venv
    shutil.rmtree(venv)


def test_the_wheel_holds_every_source_file_and_nothing_else(source, wheel):
    expected = {
        path.relative_to((source / package).parent).as_posix()
        for package in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
        for path in (source / package).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    # A file that git ignores would be missing from both sides.
    assert {
        "nitless/agents/prompts/issue.md",
        "nitless/store/migrations/env.py",
        "nitless/store/migrations/versions/0002_app.py",
        "nitless_webhook/receiver/templates/setup.html",
    } <= expected


@pytest.mark.parametrize(("python", "left_out"), [("3.14", ""), ("3.15", "embeddings")])
def test_the_wheels_all_is_every_extra_that_can_be_installed(wheel, python, left_out):
    [built] = distributions(path=[str(wheel)])

    def needed(extra):
        setting = {"extra": extra, "python_version": python}
        optional = (each for each in map(Requirement, built.requires) if each.marker)
        return {(each.name, each.specifier) for each in optional if each.marker.evaluate(setting)}

    others = set(built.metadata.get_all("Provides-Extra")) - {"all", left_out}
    assert needed("all") == {each for extra in others for each in needed(extra)}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_outside_the_checkout(source, wheel, venv, tmp_path, origin):
    requirement = wheel if origin == "wheel" else f"git+{source.as_uri()}"
    pip = (sys.executable, "-m", "pip", "--python", venv)
    run(*pip, "uninstall", "--yes", "nitless")
    run(*pip, "install", "--no-compile", requirement)
    home = {"NITLESS_HOME": str(tmp_path / "home")}

    demo = run(venv / "bin/nitless", "demo", cwd=tmp_path, env=home, check=False)

    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert ".py" in demo.stdout
    # The Action imports its libraries before it finds that there is no event.
    action = run(venv / "bin/nitless-action", cwd=tmp_path, env=home, check=False)
    assert action.returncode == 2, action.stdout + action.stderr
    server = run(venv / "bin/nitless-server", "serve", "--port=0", env=home, check=False)
    assert (server.returncode, server.stdout) == (2, "")
    [line] = server.stderr.splitlines()
    # Like one made by uv, this environment has no pip.
    assert f"uv pip install --python {venv}/bin/python" in line
    assert line.endswith(" 'nitless[server]'`.")
