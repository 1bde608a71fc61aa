"""What both environments share: where their tasks come from, and how a reset picks one."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded

from nitless.env.episode import check_length
from nitless.env.files.written import Exercise
from nitless.env.library import MAX_SEED, Library
from nitless.errors import InputError

DataPath = str | os.PathLike[str] | None
Values = dict[str, Any]


class DrawingEnv(gymnasium.Env[Values, Mapping[str, Any]]):
    def __init__(
        self, data_path: DataPath, task_id: str | None, max_steps: int, render_mode: None
    ) -> None:
        check_length(max_steps)
        if render_mode is not None:
            raise InputError("There is nothing to render; leave render_mode out.")
        self.max_steps = max_steps
        self._library = Library.open(None if data_path is None else Path(data_path))
        if self._library.remark:
            warnings.warn(self._library.remark, stacklevel=3)
        self._names = self._library.names
        if task_id is not None:
            self._library.check(task_id)
            self._names = (task_id,)

    def _draw(self, seed: int | None, options: Values | None) -> Exercise:
        """A seed gives the same generated task here as over HTTP."""
        if unknown := set(options or ()) - {"task_id"}:
            raise InputError(f"reset() has no option {unknown.pop()!r}; it takes task_id.")
        super().reset(seed=seed)
        drawn = self._names[self.np_random.integers(len(self._names))]
        seed = int(self.np_random.integers(MAX_SEED)) if seed is None else seed
        return self._library.exercise(str((options or {}).get("task_id", drawn)), seed)


def reset_needed() -> ResetNeeded:
    return ResetNeeded("No episode is in progress; call reset() before step().")
