"""The Dockerfile without an engine: its build stages run in a scratch folder, on this Python.

The steps that need root (apt-get, useradd) are not run.
"""

import json
import re
import shutil
from pathlib import Path

import httpx
import pytest

from nitless.env.catalog import CATALOG, generate
from tests.app.deployment import Process

from .support import BASE_PYTHON, ROOT, copy_checkout, outside_variables, run, write

PREFIX = "/opt/nitless"
TEXT = (ROOT / "Dockerfile").read_text(encoding="utf-8")


def read_stages() -> dict[str, list[tuple[str, str]]]:
    text = re.sub(r"(?m)^#.*\n", "", TEXT[TEXT.index("\nFROM ") :])
    stages = {}
    for word, rest in re.findall(r"(?m)^(\w+) (.*)", text.replace("\\\n", "")):
        if word == "FROM":
            steps = stages[rest.split()[-1]] = []
        steps.append((word, rest))
    return stages


STAGES = read_stages()


def context(folder: Path) -> Path:
    """The checkout, less what .dockerignore does not let in."""
    checkout = copy_checkout(folder / "checkout")
    for name in re.findall(r"(?m)^!(.+)", (ROOT / ".dockerignore").read_text(encoding="utf-8")):
        copy(checkout / name, (folder / "context" / name))
    return folder / "context"


def copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)


def build(target: str, folder: Path) -> Path:
    """The `bin` folder of what the target copies from its build stage."""
    stage = re.fullmatch(rf"--from=(\S+) {PREFIX} {PREFIX}", dict(STAGES[target])["COPY"])[1]
    scratch, prefix = folder / "build", folder / "prefix"
    sent, workdir = context(scratch), scratch / "src"
    write(scratch / "bin/python", f'#!/bin/sh\nexec "{BASE_PYTHON}" "$@"\n', executable=True)
    path = {"PATH": f"{scratch / 'bin'}:{outside_variables()['PATH']}"}
    for word, rest in STAGES[stage]:
        if word == "COPY":
            source, destination = rest.split()
            copy(sent / source, workdir / destination / Path(source).name)
        elif word == "RUN":
            run("sh", "-c", rest.replace(PREFIX, f"'{prefix}'"), cwd=workdir, env=path)
    # The final image has no sources.
    shutil.rmtree(scratch)
    run(prefix / "bin/pip", "check")
    return prefix / "bin"


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path / "prefix", ignore_errors=True)


def test_a_build_with_no_target_gives_the_command():
    assert re.search(r"(?m)^ARG NITLESS_IMAGE=command\n\nFROM ", TEXT)
    assert [*STAGES.values()][-1] == [("FROM", "${NITLESS_IMAGE} AS chosen")]
    assert dict(STAGES["command"])["ENTRYPOINT"] == '["nitless"]'


def test_the_environments_image_suits_a_space():
    image = dict(STAGES["env"])

    assert (image["USER"], image["EXPOSE"]) == ("1000", "7860")
    assert "--uid 1000 " in image["RUN"]


@pytest.mark.parametrize("target", ["command", "server", "env"])
def test_an_image_does_not_run_as_root(target):
    assert int(dict(STAGES[target])["USER"]) != 0


@pytest.mark.slow
def test_the_commands_image_reviews(folder):
    [program] = json.loads(dict(STAGES["command"])["ENTRYPOINT"])
    home = {"NITLESS_HOME": str(folder / "home")}

    assert ".py" in run(build("command", folder) / program, "demo", cwd=folder, env=home).stdout


@pytest.mark.slow
def test_the_servers_image_starts_and_its_health_check_tells(folder):
    programs, image = build("server", folder), dict(STAGES["server"])
    run(programs / "python", "-I", "-c", "import psycopg, redis")
    [program] = json.loads(image["ENTRYPOINT"])
    # The last of each option counts, so this stays on loopback.
    arguments = [*json.loads(image["CMD"]), "--host", "127.0.0.1", "--port", "0"]
    variables = {"PATH": outside_variables()["PATH"], "NITLESS_HOME": str(folder / "data")}
    server = Process(arguments, variables, folder / "server.log")
    python, *check = json.loads(image["HEALTHCHECK"].partition(" CMD ")[2])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tests.app.deployment.PROGRAM", programs / program)
        server.start()
    try:
        link, port = server.wait_for(r"(http://127\.0\.0\.1:(\d+)/setup\S+)").groups()
        server.wait_for("The worker is ready")
        assert image["EXPOSE"] in check[-1]
        check[-1] = check[-1].replace(image["EXPOSE"], port)

        assert "settings/apps/new" in httpx.get(link, trust_env=False, timeout=60).text
        run(programs / python, *check)
        assert server.stop() == 0
        assert run(programs / python, *check, check=False).returncode == 1
    finally:
        server.kill()


@pytest.mark.slow
def test_the_environments_image_plays_and_its_health_check_tells(folder):
    programs, image = build("env", folder), dict(STAGES["env"])
    [program] = json.loads(image["ENTRYPOINT"])
    arguments = [*json.loads(image["CMD"]), "--host", "127.0.0.1", "--port", "0"]
    variables = {"PATH": outside_variables()["PATH"], "NITLESS_HOME": str(folder / "data")}
    server = Process(arguments, variables, folder / "server.log")
    python, *check = json.loads(image["HEALTHCHECK"].partition(" CMD ")[2])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tests.app.deployment.PROGRAM", programs / program)
        server.start()
    try:
        url, port = server.wait_for(r"(http://127\.0\.0\.1:(\d+))").groups()
        check[-1] = check[-1].replace(image["EXPOSE"], port)
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            for name in CATALOG:
                client.post("/reset", params={"task": name, "seed": 1})
                answer = {"issues": [issue.model_dump() for issue in generate(name, 1).answer]}

                assert client.post("/step", json=answer).json()["reward"]["score"] == 1
        run(programs / python, *check)
        assert server.stop() == 0
    finally:
        server.kill()
