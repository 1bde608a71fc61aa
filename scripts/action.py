"""The steps of action.yml: `locate` an environment, `install` Nitless in it, `review`.

Runs under `python -I` before anything is installed, so it uses only the standard library.
"""

import ast
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
LOCK = SOURCE / "requirements/runtime.txt"
SEAL = ".seal"

# All that the install takes from the job: how to reach a package index. No token is among them.
INSTALL_VARIABLES = {
    *("HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PATH", "TMPDIR"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_DIRS", "XDG_CONFIG_HOME"),
    *("ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "NETRC"),
    *("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE"),
}
PIP_SETTINGS = {
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX", "PIP_TRUSTED_HOST"),
    *("PIP_CERT", "PIP_CLIENT_CERT", "PIP_PROXY"),
    *("PIP_DEFAULT_TIMEOUT", "PIP_RETRIES", "PIP_TIMEOUT"),
}


def locate() -> None:
    key = cache_key()
    venv = Path(os.environ["RUNNER_TEMP"], key)
    set_outputs(key=key, path=str(venv), ready=str(is_intact(venv)).lower())
    if memory_is_wanted():
        set_outputs(memory=str(Path(os.environ["RUNNER_TEMP"], "nitless-memory")))


def memory_is_wanted() -> bool:
    """A clean pull request has no summary in which to note what the model has read.

    Only these events have a cache that is the pull request's own.
    """
    variables = os.environ
    return (
        bool(variables.get("INPUT_MODEL") or variables.get("NITLESS_MODEL"))
        and not variables.get("NITLESS_HOME")
        and variables["GITHUB_EVENT_NAME"] in ("pull_request", "pull_request_review_comment")
    )


def install() -> None:
    venv = Path(os.environ["NITLESS_VENV"])
    if is_intact(venv):
        print("Using the cached install of Nitless.")
        return
    if venv.exists():
        print("The cached install of Nitless is damaged; installing afresh.", flush=True)
        shutil.rmtree(venv)

    variables = {n: v for n, v in job_variables().items() if n.upper() in INSTALL_VARIABLES}
    subprocess.run([sys.executable, "-I", "-m", "venv", venv], env=variables, check=True)
    pip = [str(venv / "bin/python"), "-I", "-m", "pip"]
    variables |= index_settings(pip, variables) | {"PIP_CONFIG_FILE": os.devnull}
    pip += ["install", "--quiet", "--no-input", "--disable-pip-version-check", "--no-deps"]
    # Building a dependency would fetch build tools that no hash covers.
    locked = ["--require-hashes", "--only-binary", ":all:", "--requirement", str(LOCK)]
    for arguments in (locked, ["--no-build-isolation", "--no-index", str(SOURCE)]):
        subprocess.run(pip + arguments, env=variables, check=True)
    (venv / SEAL).write_text(seal(venv))


def review() -> None:
    python = Path(os.environ["NITLESS_VENV"], "bin/python")
    variables = job_variables()
    if memory := variables.get("NITLESS_MEMORY"):
        variables["NITLESS_HOME"] = memory
    os.execve(python, [python, "-I", python.with_name("nitless-action")], variables)


def job_variables() -> dict[str, str]:
    """The job's environment, less whatever leads to the job's Python or into its workspace."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHON", "PIP_", "VIRTUAL_ENV"))
    }
    workspace = Path(os.environ["GITHUB_WORKSPACE"]).resolve()
    variables["PATH"] = os.pathsep.join(
        folder
        for folder in os.get_exec_path()
        if Path(folder).is_absolute() and not Path(folder).resolve().is_relative_to(workspace)
    )
    return variables


def index_settings(pip: list[str], variables: dict[str, str]) -> dict[str, str]:
    """The runner's mirror and certificates, without settings such as `target` or `constraint`."""
    named = {n: v for n, v in os.environ.items() if n in PIP_SETTINGS and v}
    if config_file := os.environ.get("PIP_CONFIG_FILE"):
        named["PIP_CONFIG_FILE"] = config_file
    listing = subprocess.run(
        # `--python` outranks a configured interpreter, which pip would otherwise start.
        [*pip, "--python", pip[0], "config", "list"],
        env=variables | named,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    settings = {}
    for section in ("global.", "install."):
        for line in listing.stdout.splitlines():
            option, _, value = line.removeprefix(section).partition("=")
            name = "PIP_" + option.upper().replace("-", "_")
            if line.startswith(section) and name in PIP_SETTINGS:
                settings[name] = ast.literal_eval(value)
    return settings | named


def cache_key() -> str:
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text(encoding="utf-8"))
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    files = [Path(__file__).resolve(), LOCK, SOURCE / "pyproject.toml"]
    for package in packages:
        files += (path for path in (SOURCE / package).rglob("*") if "__pycache__" not in path.parts)
    # An environment works only where it was made, and its wheels suit one system library.
    system = (platform.libc_ver(), platform.mac_ver()[0].partition(".")[0])
    place = (sys.executable, os.environ["RUNNER_TEMP"], system)
    content = hashlib.sha256(f"{place}{digest(SOURCE, files)}".encode()).hexdigest()[:32]
    return f"nitless-{sys.platform}-{platform.machine()}-{platform.python_version()}-{content}"


def is_intact(venv: Path) -> bool:
    try:
        return (venv / SEAL).read_bytes() == seal(venv).encode()
    except OSError:
        return False


def seal(venv: Path) -> str:
    """Changes when any file is lost or damaged. It is no defence against a forged cache."""
    return digest(venv, (path for path in venv.rglob("*") if path.name != SEAL))


def digest(top: Path, paths: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in sorted(paths):
        if path.is_symlink():
            content = os.fsencode(path.readlink())
        elif path.is_file():
            content = path.read_bytes()
        else:
            continue
        total.update(os.fsencode(f"{path.relative_to(top)}\0{len(content)}\0"))
        total.update(content)
    return total.hexdigest()


def set_outputs(**outputs: str) -> None:
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in outputs.items())


def fail(message: str) -> None:
    print(f"::error title=Nitless::{message}")
    sys.exit(2)


if __name__ == "__main__":
    if os.name != "posix":
        fail("Nitless needs Linux or macOS; change this job's runs-on.")
    try:
        {"locate": locate, "install": install, "review": review}[sys.argv[1]]()
    except subprocess.CalledProcessError:
        fail("Nitless could not be installed; check that the runner can reach a package index.")
