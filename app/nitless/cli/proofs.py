"""The environment that `nitless review` may run code in."""

import json
import os
from pathlib import Path

from nitless.change.model import Revisions
from nitless.proofs.environment import VARIABLE, Environment

# Someone with write access pushed their commit. A merge queue's may hold a fork's, not yet merged.
_OWN_EVENTS = ("push", "schedule", "workflow_dispatch", "release")
MAY_BE_A_FORK = "this Actions job may hold a fork's code"


def named_environment(option: str | None) -> Environment | None:
    """An empty option turns off what the variable turns on."""
    if option is None:
        environment = Environment.named(os.environ.get(VARIABLE))
    else:
        environment = Environment.named(option, "--proof-env")
    # A job for a fork should not have prepared it, so there it is looked at only if code is to run.
    if environment and not is_in_actions():
        environment.python()
    return environment


def checkout() -> Path:
    """Where a pull request that is named by its address may also be checked out."""
    here = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def is_in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS", "").lower() == "true"


def may_be_a_forks(revisions: Revisions) -> bool:
    """Whether this is an Actions job whose event does not vouch for the commit.

    On any event, an earlier step may have checked out, or applied, something else.
    """
    if not is_in_actions():
        return False
    committed = revisions.repository.run("rev-parse", f"{revisions.head}^{{tree}}").decode().strip()
    return revisions.head not in _own_commits() or revisions.working_tree not in (None, committed)


def _own_commits() -> list[str]:
    """Those that the job's event shows to be from the repository itself."""
    triggering = os.environ.get("GITHUB_SHA", "")
    if os.environ.get("GITHUB_EVENT_NAME") in _OWN_EVENTS:
        return [triggering]
    try:
        pull = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]
        is_own = pull["head"]["repo"]["id"] == pull["base"]["repo"]["id"]
        return [triggering, pull["head"]["sha"]] if is_own else []
    except (OSError, ValueError, KeyError, TypeError):
        return []
