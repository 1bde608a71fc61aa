"""`nitless replay`."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nitless.agents.endpoint import Endpoint
from nitless.change.git import Repository
from nitless.change.local import commit_named, open_repository
from nitless.cli.options import EnvFile, Repo
from nitless.cli.output import emit, showing_progress, tell
from nitless.errors import ExitCode, InputError
from nitless.outcomes.statistics import Tally
from nitless.review.settings import load_settings
from nitless.review.wording import count, printable

if TYPE_CHECKING:
    from nitless.replay.history import Past
    from nitless.replay.running import Replay, Replayed


def replay(
    repo: Repo = None,
    head: Annotated[str, typer.Option(metavar="REF", help="Where the history ends.")] = "HEAD",
    most: Annotated[
        int,
        typer.Option(
            "--count", metavar="N", min=1, max=100_000, help="How many of the latest changes."
        ),
    ] = 100,
    each_commit: Annotated[
        bool, typer.Option("--each-commit", help="Take merged branches commit by commit.")
    ] = False,
    output: Annotated[
        Path,
        typer.Option("--report", "--output", metavar="FILE", help="Write the HTML report there."),
    ] = Path("nitless-replay.html"),
    with_model: Annotated[
        bool,
        typer.Option(
            "--use-model", "--model", help="Consult NITLESS_MODEL too, after an estimate."
        ),
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the estimate unasked.")] = False,
    env_file: EnvFile = None,
) -> ExitCode:
    """Review past changes.

    It shows how many of the findings were later fixed unprompted.
    """
    # SQLAlchemy and githubkit are slow to import, which a review need not wait for.
    from nitless.cli.store import open_store, replay_scope
    from nitless.outcomes.ledger import Ledger
    from nitless.replay.history import Timeline
    from nitless.replay.page import page
    from nitless.replay.running import Replay
    from nitless.store.score_tables import ProjectKind

    endpoint = Endpoint.from_environment(os.environ) if with_model else None
    if with_model and not endpoint:
        raise InputError("--use-model needs a model; set NITLESS_MODEL.")
    if not _is_writable(output):
        raise InputError(f"Cannot write the report to {output}; name another file with --report.")
    repository = open_repository(repo or Path())
    if head == "HEAD" and not repository.commit(head):
        raise InputError("HEAD has no commits to replay; commit, or name a branch with --head.")
    timeline = Timeline(repository, commit_named(repository, head, "--head"), each_commit)
    if not (changes := timeline.changes(most)):
        raise InputError(f"{head} has no past changes; if the clone is shallow, deepen it.")
    name = printable(_name_of(repository.directory))
    scope, url = replay_scope(repository), _page_of(repository)
    ledger = Ledger.open(open_store(), scope, name, ProjectKind.REPLAY, url=url)
    job = Replay(timeline, load_settings(repository, timeline.tip, head), ledger, endpoint)
    if endpoint:
        _agree_on_cost(job, changes, yes)
    replayed = _run(job, changes)
    text = page(name, timeline.tip, endpoint.model if endpoint else None, replayed)
    output.write_text(text, encoding="utf-8", errors="replace")
    _conclude(replayed, output)
    return ExitCode.INCOMPLETE if any(each.has_failed for each in replayed) else ExitCode.REVIEWED


def _is_writable(output: Path) -> bool:
    # The default name is in the repository, which could have put a link there.
    if output.is_symlink() or output.is_dir() or not output.parent.is_dir():
        return False
    return os.access(output if output.exists() else output.parent, os.W_OK)


def _name_of(directory: Path) -> str:
    return directory.name.removesuffix(".git") or directory.parent.name


def _page_of(repository: Repository) -> str | None:
    """On GitHub. It is made from the name alone, as a remote's address can hold a token."""
    from nitless.github.host import Host

    remote = repository.text("config", "remote.origin.url", ok=(0, 1))
    with suppress(InputError):
        host = Host.from_environment(os.environ)
        # Without a colon, it is a folder.
        return f"{host.server_url}/{host.repository_at(remote)}" if ":" in remote else None
    return None


def _agree_on_cost(job: "Replay", changes: Sequence["Past"], is_agreed: bool) -> None:
    # An estimate of nothing is still put to the user: the model may be asked for fixes.
    if not (waiting := [past for past in changes if not job.is_reviewed(past)]):
        return
    tokens = 0
    with showing_progress() as progress:
        for done, past in enumerate(waiting):
            progress(f"Estimating: {done:,} of {len(waiting):,}")
            tokens += job.estimated_tokens(past)
    wanted = count(len(waiting), "change")
    tell(f"The model would read about {tokens:,} tokens of {wanted}, besides any fixes.")
    with suppress(typer.Abort):
        if is_agreed or (sys.stdin.isatty() and typer.confirm("Go on?", err=True)):
            return
    raise InputError("Nothing was sent to the model; add --yes to accept the estimate.")


def _run(job: "Replay", changes: Sequence["Past"]) -> list["Replayed"]:
    replayed = []
    try:
        with showing_progress() as progress, closing(job.run(changes)) as results:
            for each in results:
                replayed.append(each)
                progress(f"Replayed {len(replayed):,} of {len(changes):,}")
    except KeyboardInterrupt:
        tell(f"Stopped at {len(replayed):,} of {len(changes):,}; the same command resumes.")
        raise
    return replayed


def _conclude(replayed: Sequence["Replayed"], output: Path) -> None:
    for each in replayed:
        if each.problem:
            tell(f"nitless: {each.past.commit[:7]} was not replayed in full: {each.problem}")
    total = Tally.of([score for each in replayed for score in each.scores])
    silent = sum(each.is_clean for each in replayed)
    found, changes = count(total.comments, "finding"), count(len(replayed), "change")
    emit(f"{found} in {changes}; {silent:,} had none.")
    if total.comments:
        emit(f"Fixed unprompted:          {total.addressed}")
        emit(f"Flagged lines changed:     {total.commented_lines_changed}")
        emit(f"Other added lines changed: {total.background}")
    emit(f"Report: {printable(str(output))}")
