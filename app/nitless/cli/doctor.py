"""`nitless doctor`."""

import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.agents.explanation import Answer
from nitless.agents.failures import MisconfiguredError, ModelError
from nitless.agents.prompt import Prompt
from nitless.change.git import Repository
from nitless.change.local import compare, open_repository
from nitless.cli.demo import review_demo
from nitless.cli.options import EnvFile, Repo
from nitless.cli.output import emit
from nitless.errors import ExitCode, InputError, NitlessError, ToolError
from nitless.graders.registry import GRADERS
from nitless.review.settings import load_settings
from nitless.review.wording import printable
from nitless.sandbox.programs import Program

if TYPE_CHECKING:
    from nitless.debug.languages import Language

# The first to take configuration from the environment.
_OLDEST_GIT = (2, 31)
_TRIAL = Prompt('Answer with one JSON object and nothing else: {"answer": "..."}', "Say ready.")


class _OptionalError(Exception):
    """Something is missing that a review, as it is set up, does not need."""


def doctor(repo: Repo = None, env_file: EnvFile = None) -> ExitCode:
    """Check the installation.

    That is git, the analyzers, the settings, the sandbox, the GitHub token and the model.
    """
    from nitless.debug.languages import LANGUAGES

    checks: dict[str, Callable[[], str]] = {
        "git": _git,
        "analyzers": _analyzers,
        **{g.name: partial(_optional_analyzer, g.program, repo) for g in GRADERS if g.program},
        "settings": partial(_settings, repo),
        "sandbox": partial(_sandbox, repo),
        **{language.name: partial(_toolchain, language) for language in LANGUAGES},
        "GitHub": _github,
        "model": _model,
    }
    problems = []
    for name, check in checks.items():
        try:
            emit(printable(f"ok    {name}: {check()}"))
        except _OptionalError as error:
            emit(printable(f"--    {name}: {error}"))
        except NitlessError as error:
            emit(printable(f"FAIL  {name}: {error}"))
            problems.append(error.exit_code)
    return min(problems, default=ExitCode.REVIEWED)


def _git() -> str:
    found = Repository(Path("/")).text("--version")
    if tuple(map(int, re.findall(r"\d+", found)[:2])) < _OLDEST_GIT:
        raise InputError(f"{found} is too old; install {_OLDEST_GIT[0]}.{_OLDEST_GIT[1]} or newer.")
    return found.removeprefix("git version ")


def _analyzers() -> str:
    if failures := review_demo().failures:
        reasons = "; ".join(f"{each.what} {each.reason}" for each in failures)
        raise ToolError(f"{reasons}; install Nitless again.")
    return ", ".join(f"{g.name} {version(g.name)}" for g in GRADERS if g.is_packaged)


def _checkout(directory: Path | None) -> Path | None:
    try:
        return open_repository(directory or Path()).directory
    except InputError:
        return None


def _optional_analyzer(program: Program, directory: Path | None) -> str:
    if found := program.version(_checkout(directory)):
        return found
    raise _OptionalError(
        f"not installed, so its files go unchecked; get it with {program.how_to_get}."
    )


def _settings(directory: Path | None) -> str:
    if not (directory := directory or _checkout(None)):
        return "not checked, as this is not a repository"
    with compare(directory, None, None) as comparison:
        repository, tree = comparison.revisions.repository, comparison.revisions.working_tree
        in_force = load_settings(repository, comparison.base_tip, comparison.base_name)
        # A mistake here would stop every review once it is merged.
        next_up = load_settings(repository, tree or "HEAD", "the working tree")
    summary = in_force.origin or f"the defaults, as `{comparison.base_name}` has none"
    if next_up.settings.model_dump() != in_force.settings.model_dump():
        summary += "; those in the working tree are valid, and apply once merged"
    return summary


def _sandbox(directory: Path | None) -> str:
    from nitless.proofs.environment import VARIABLE, Environment
    from nitless.sandbox.bubblewrap import NoSandboxError, Sandbox
    from nitless.store.home import home

    environment = Environment.named(os.environ.get(VARIABLE))
    if environment and not environment.is_per_repository and (checkout := _checkout(directory)):
        replace(environment, checkout=checkout).refuse_if_among(_reviewed_paths(checkout))
    try:
        works = f"bubblewrap {Sandbox.open([home()]).version} ran a program within its limits"
    except NoSandboxError as error:
        if environment:
            raise
        raise _OptionalError(f"{error} Only proofs and `nitless debug` need it.") from error
    if not environment:
        return f"{works}; proofs are off, as {VARIABLE} is not set"
    where = environment.path if environment.is_per_repository else environment.python()
    return f"{works}; proofs run with {where}"


def _reviewed_paths(checkout: Path) -> list[str]:
    with compare(checkout, None, None) as comparison:
        revisions = comparison.revisions
        sides = revisions.base, revisions.working_tree or revisions.head
        return [path for side in sides for path in revisions.repository.entries(side)]


def _toolchain(language: "Language") -> str:
    try:
        toolchain = language.toolchain()
    except InputError as error:
        raise _OptionalError(f"{error} Only `nitless debug` needs it.") from error
    missing = [
        f"; no {linter.name}, which you can get with {linter.how_to_get}"
        for linter in language.linters
        if linter.how_to_get and linter.name not in toolchain.linters
    ]
    return ", ".join([toolchain.version, *toolchain.linters]) + "".join(missing)


def _github() -> str:
    from nitless.github.client import Client
    from nitless.github.host import Host

    host = Host.from_environment(os.environ)
    if not host.token:
        return "not checked, as GITHUB_TOKEN is not set; a local review needs none"
    with Client(host) as client:
        return f"{client.viewer()} on {host.server_url}"


def _model() -> str:
    if not (endpoint := Endpoint.from_environment(os.environ)):
        return "not checked, as NITLESS_MODEL is not set; nothing is sent to one"
    from nitless.store.cache import Cache
    from nitless.store.database import open_sqlite

    # The rest of the address may hold a password or a key.
    name = f"{endpoint.model} at {urlsplit(endpoint.base_url).netloc.rpartition('@')[2]}"
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        # An empty cache, so that the call is really made.
        empty = Cache("doctor", partial(open_sqlite, Path(scratch, "empty.db")))
        (reply,) = Model(endpoint, empty).ask([_TRIAL], Answer)
    if isinstance(reply, ModelError):
        kind = InputError if isinstance(reply, MisconfiguredError) else ToolError
        raise kind(f"{name} {reply}." + (f" It said: {reply.said}" if reply.said else ""))
    return (
        f"{name} answered; context of {endpoint.context_tokens:,} tokens, budget of"
        f" {endpoint.token_budget:,}, {endpoint.concurrency} calls at once,"
        f" {endpoint.seconds:g} s for each, retrieval: {endpoint.retrieval}"
    )
