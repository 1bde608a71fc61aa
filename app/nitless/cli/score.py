"""`nitless score`."""

import os
import re
from collections.abc import Sequence
from typing import Annotated

import typer

from nitless.cli.options import FORMAT, AppName, EnvFile, TextOrJson
from nitless.cli.output import emit, showing_progress, tell
from nitless.errors import ExitCode, InputError
from nitless.github.host import Host
from nitless.outcomes.exporting import shown
from nitless.outcomes.score import Score
from nitless.review.json_report import dump
from nitless.review.wording import printable

_FORMAT_VERSION = 1
HIDDEN_STANDING = (
    "nitless: GitHub will not tell this token who is a collaborator, so their reactions and"
    " dismissals count as Nitless last noted them; for later ones, use a token with push access."
)


def score(
    pull_url: Annotated[str, typer.Argument(metavar="PULL_URL", help="The pull request.")],
    app: AppName = None,
    form: Annotated[TextOrJson, FORMAT] = TextOrJson.TEXT,
    env_file: EnvFile = None,
) -> ExitCode:
    """Score the comments on a pull request.

    It says what became of each. Nothing is written anywhere.
    """
    # githubkit takes a third of a second to import, which a local review need not spend.
    from nitless.github.client import Client
    from nitless.github.operator import Operator
    from nitless.github.pull_api import PullApi
    from nitless.github.rescoring import score_pull

    ref = Host.from_environment(os.environ).pull_at(pull_url)
    with showing_progress() as progress, Client(signed_in()) as client:
        api = PullApi(client, ref, accounts(app))
        scored = score_pull(api, api.pull(), Operator(progress=progress))
    if form == TextOrJson.JSON:
        emit(dump({"version": _FORMAT_VERSION, "comments": [*map(shown, scored.scores)]}))
    else:
        _print(scored.scores)
    if not scored.scores:
        tell(f"{ref} has no Nitless comments on its lines; a summary is not scored.")
        if not app:
            tell("For those of an App, add --app.")
    if api.is_standing_hidden:
        tell(HIDDEN_STANDING)
    for failure in scored.failures:
        tell(f"nitless: not every finding was checked again: {failure.what} {failure.reason}")
    return ExitCode.INCOMPLETE if scored.failures else ExitCode.REVIEWED


def signed_in() -> Host:
    if not (host := Host.from_environment(os.environ)).token:
        raise InputError("Reading scores from GitHub needs a token; set GITHUB_TOKEN.")
    return host


def accounts(app: str | None) -> list[str]:
    """Those that Nitless writes as, besides the token's own."""
    slug = (app or "").strip().lower().removesuffix("[bot]")
    if app is not None and not re.fullmatch(r"[\w-]+", slug, re.ASCII):
        raise InputError("--app takes the name in the App's address, such as acme-nitless.")
    return [f"{name}[bot]" for name in ("github-actions", slug) if name]


def _print(scores: Sequence[Score]) -> None:
    for each in scores:
        evidence = each.evidence
        facts = [
            f"Seen at {evidence.commit[:7]}.",
            f"By {evidence.by}." if evidence.by else "",
            f"Reason: {evidence.reason}" if evidence.reason else "",
            ""
            if evidence.similarity is None
            else f"{evidence.similarity:.0%} like the suggestion.",
            "Endorsed." if each.endorsed else "",
        ]
        emit(printable(f"{each.outcome:<10} {each.path}:{each.line}  {each.message}"))
        emit(printable(" ".join([" " * 10, evidence.why, *filter(None, facts)])))
