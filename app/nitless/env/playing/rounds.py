"""Episodes side by side, so that a model is asked about them all in one round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nitless.env.episode import SOLVED, Observation, Step
from nitless.env.playing.tables import Game, Table
from nitless.errors import NitlessError
from nitless.review.issue import Issue

Answer = tuple[Issue, ...]


class Turn(NamedTuple):
    """All that a player is given."""

    observation: Observation
    # Its own, to which the observation's feedback refers.
    last_answer: Answer | None


# A failure takes the place of its answer.
Player = Callable[[Sequence[Turn]], Sequence[Answer | NitlessError]]


@dataclass
class Record:
    task: str
    seed: int
    steps: list[tuple[Answer, Step]] = field(default_factory=list)
    # What ended it early.
    error: NitlessError | None = None

    @property
    def score(self) -> float:
        return self.steps[-1][1].cumulative if self.steps else 0.0

    @property
    def is_solved(self) -> bool:
        return self.score >= SOLVED

    @property
    def last_answer(self) -> Answer | None:
        return self.steps[-1][0] if self.steps else None


def play(records: Sequence[Record], table: Table, player: Player, max_steps: int) -> None:
    """It fills the records as it goes, so they also tell of a run that was interrupted."""
    playing: list[tuple[Record, Game]] = []
    for record in records:
        try:
            playing.append((record, table.episode(record.task, record.seed, max_steps)))
        except NitlessError as error:
            record.error = error
    for _ in range(max_steps):
        if not playing:
            return
        answers = player([Turn(game.observation, record.last_answer) for record, game in playing])
        playing = [
            each for each, answer in zip(playing, answers, strict=True) if _goes_on(*each, answer)
        ]


def _goes_on(record: Record, game: Game, answer: Answer | NitlessError) -> bool:
    if isinstance(answer, NitlessError):
        record.error = answer
        return False
    try:
        step = game.step(answer)
    except NitlessError as error:
        record.error = error
        return False
    record.steps.append((answer, step))
    return not step.done
