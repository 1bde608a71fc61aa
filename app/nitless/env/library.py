"""The tasks on offer: the generated ones, and those in a user's file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from nitless.env.catalog import CATALOG, generate
from nitless.env.episode import Attempts, Episode
from nitless.env.files.loading import load
from nitless.env.files.written import Exercise
from nitless.env.free_text import with_lines
from nitless.env.text_episode import TextEpisode
from nitless.errors import InputError

MAX_SEED = 2**63 - 1
_MOST_NAMED = 5


class UnknownTaskError(InputError):
    pass


class Library:
    def __init__(self, own: Sequence[Exercise] = (), remark: str = "") -> None:
        self.own = {exercise.text["task_id"]: exercise for exercise in own}
        # Those from which one is drawn when none is named.
        self.names = tuple(self.own or CATALOG)
        # What the user should know about their file.
        self.remark = remark

    @classmethod
    def open(cls, path: Path | None) -> Self:
        return cls() if path is None else cls(*load(path))

    def check(self, name: str) -> None:
        if name not in self.own and name not in CATALOG:
            choices = [*CATALOG, *self.own]
            more = " and others" if len(choices) > _MOST_NAMED else ""
            listed = ", ".join(choices[:_MOST_NAMED])
            raise UnknownTaskError(f"There is no task {name[:80]!a}; there are {listed}{more}.")

    def exercise(self, name: str, seed: int) -> Exercise:
        """A user's task is the same for every seed."""
        self.check(name)
        if name in self.own:
            return self.own[name]
        # The id that is shown is the one that a reset takes.
        task = replace(generate(name, seed), id=name)
        return Exercise(with_lines(task, "generated"), task)

    def episode(self, name: str, seed: int, max_steps: int) -> Attempts:
        exercise = self.exercise(name, seed)
        if exercise.by_line:
            return Episode(exercise.by_line, max_steps)
        return TextEpisode(exercise.text, exercise.language, max_steps)
