"""A pull request's commits, and the settings that govern its review."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nitless.change.model import Revisions
from nitless.config import PROJECT_FILE, SETTINGS_FILE, SettingsError
from nitless.errors import InputError, UnreviewableError
from nitless.github.mirror import Mirror
from nitless.github.models import Pull, Repo
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.repo_api import RepoApi
from nitless.review.settings import (
    Layer,
    LoadedSettings,
    load_settings,
    own_layer,
    parse_settings,
    stacked,
)

WHILE_BROKEN = Layer("nowhere, as this change mends them", {"use_model": False})


@contextmanager
def blaming_the_repository() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise UnreviewableError(str(error)) from error


def fetch(
    api: PullApi, mirror: Mirror, pull: Pull, operator: Operator
) -> tuple[Revisions, LoadedSettings]:
    operator.progress(f"Fetching {api.ref}")
    revisions = Revisions(mirror.repository, api.merge_base(pull), pull.head.sha)
    default_tip = mirror.fetch_with_default_tip(revisions.base, revisions.head)
    branch, beneath = pull.base.repo.default_branch, layers_beneath(api, operator)
    with blaming_the_repository():
        try:
            loaded = load_settings(
                mirror.repository, default_tip, branch, operator.override, beneath
            )
        except SettingsError:
            # Or a required check would block the one pull request that could unblock the rest.
            if not _only_mends_settings(revisions):
                raise
            loaded = stacked([WHILE_BROKEN])
    return revisions, loaded


def layers_beneath(api: RepoApi, operator: Operator) -> list[Layer]:
    """The `.github` repository's settings are its own too, and so are not laid under them."""
    layers = list(operator.defaults)
    if api.name.lower() != ".github" and (content := operator.read_shared_settings(api)):
        with blaming_the_repository():
            values = parse_settings(
                content, SETTINGS_FILE, f"{SETTINGS_FILE} in {api.owner}/.github"
            )
        layers.append(Layer(f"`{SETTINGS_FILE}` in `{api.owner}/.github`", values or {}))
    return layers


def _only_mends_settings(revisions: Revisions) -> bool:
    repository = revisions.repository
    paths = repository.fields(
        "diff-tree", "-r", "-z", "--name-only", revisions.base, revisions.head
    )

    def are_valid(commit: str) -> bool:
        with suppress(SettingsError):
            own_layer(repository, commit, "")
            return True
        return False

    is_about_them = set(paths) <= {SETTINGS_FILE, PROJECT_FILE}
    return is_about_them and not are_valid(revisions.base) and are_valid(revisions.head)


def settings_of(api: RepoApi, repo: Repo, operator: Operator) -> LoadedSettings:
    """Those in force, with no pull request in hand."""
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        return settings_in(Mirror(Path(scratch), repo, api.host), api, repo, operator)


def settings_in(mirror: Mirror, api: RepoApi, repo: Repo, operator: Operator) -> LoadedSettings:
    beneath, tip = layers_beneath(api, operator), mirror.fetch_with_default_tip()
    return load_settings(mirror.repository, tip, repo.default_branch, operator.override, beneath)
