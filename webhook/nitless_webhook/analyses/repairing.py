"""The debug loop, for a program that a user sent."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from nitless.agents.client import Model
from nitless.change.secrets import masked
from nitless.debug.debugging import Debugger
from nitless.debug.invocation import Invocation
from nitless.debug.program import Program
from nitless.debug.steps import Mood, Step
from nitless.sandbox.bubblewrap import Sandbox
from nitless.store.cache import Cache
from nitless.store.home import home
from nitless.store.text import storable_data
from nitless_webhook.analyses.submission import Submission
from nitless_webhook.analyses.views import Repair, RepairStep, Stored

_MOST_ROUNDS = 3
_LONGEST_DETAIL = 4000


def repair(
    submission: Submission,
    model: Model | None,
    cache: Cache,
    private: Sequence[Path],
    tell: Callable[[str, Stored], None],
) -> Stored:
    """`tell` is given what is being done, and the steps so far."""
    steps: list[RepairStep] = []

    def watch(step: Step) -> None:
        if step.mood != Mood.BUSY:
            steps.append(_shown(step))
        tell(step.title if step.mood == Mood.BUSY else "", Stored(steps=steps))

    runner = Sandbox.open([home(), *private])
    debugger = Debugger(model=model, cache=cache, runner=runner, watch=watch)
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        # Two deep, as a program may be lent the folder above its own, and other jobs lie there.
        file = Path(scratch, "program", PurePosixPath(submission.path()).name)
        file.parent.mkdir()
        file.write_bytes((submission.code or "").encode())
        invocation = Invocation(is_own=False)
        result = debugger.debug(Program.read(file), invocation, _MOST_ROUNDS, dry_run=True)
    return Stored(result=Repair.model_validate(result), steps=steps)


def _shown(step: Step) -> RepairStep:
    detail = masked(step.detail)
    if len(detail) > _LONGEST_DETAIL:
        detail = f"{detail[: _LONGEST_DETAIL // 2]}\n…\n{detail[-_LONGEST_DETAIL // 2 :]}"
    texts = {"title": masked(step.title), "detail": detail, "diff": masked(step.diff)}
    data = texts | {"mood": step.mood.value, "candidates": list(step.scores)}
    return RepairStep.model_validate(storable_data(data))
