"""`nitless export`."""

from enum import StrEnum
from typing import Annotated

from nitless.cli.options import FORMAT, Address, AppName, Days, EnvFile, From, Repo
from nitless.cli.output import emit, tell
from nitless.cli.score import HIDDEN_STANDING
from nitless.errors import ExitCode
from nitless.outcomes.exporting import as_csv, as_jsonl
from nitless.review.wording import count


class _Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


def export(
    address: Address = None,
    repo: Repo = None,
    origin: From = None,
    app: AppName = None,
    days: Days = None,
    form: Annotated[_Format, FORMAT] = _Format.JSONL,
    env_file: EnvFile = None,
) -> ExitCode:
    """Print each comment with its outcome.

    It comes with its code, its suggestion and the developer's own fix.
    """
    from nitless.cli.records import Query

    records = Query(address, repo, origin, app, days).records(with_code=True)
    for row in (as_csv if form == _Format.CSV else as_jsonl)(records.name, records.scores):
        emit(row)
    tell(f"Exported {count(len(records.scores), 'comment')} of {records.name}.")
    if records.is_standing_hidden:
        tell(HIDDEN_STANDING)
    for problem in records.problems:
        tell(f"nitless: {problem}")
    return ExitCode.INCOMPLETE if records.problems else ExitCode.REVIEWED
