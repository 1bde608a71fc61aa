"""A simulation of noisy teams that teach `Learned`: `python -m bench.learning`.

Each team wants four rules and not a fifth, until it changes its mind. The habits below are made up,
so the figures say how the policy behaves, not how people do.
"""

import json
import random
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count

from nitless.config import Settings
from nitless.finding import Category, Finding, Severity
from nitless.outcomes.learning import Learned
from nitless.outcomes.score import Outcome, Score

# The odds of each lesson. None is a comment that teaches nothing, such as an abandoned one.
Habit = Mapping[Outcome | None, int]
ACTS: Habit = {Outcome.FIXED: 70, Outcome.IGNORED: 15, Outcome.REJECTED: 5, None: 10}
REJECTS: Habit = {Outcome.FIXED: 3, Outcome.IGNORED: 12, Outcome.REJECTED: 80, None: 5}
IGNORES: Habit = {Outcome.FIXED: 3, Outcome.IGNORED: 87, Outcome.REJECTED: 5, None: 5}

_UNWANTED = "is-literal"
_USEFUL = ("undefined-name", "mutable-default", "duplicate-key", "debugger-call")
_TEAMS = 200
_PULLS_EACH_WAY = 200
_MOST_COMMENTS = 10
# More than the policy reads of a rule.
_REMEMBERED = 30
_SETTINGS = Settings()


@dataclass
class Course:
    """How one team fared."""

    # None if the rule never went quiet, or never came back.
    comments_until_quiet: int | None = None
    pulls_until_back: int | None = 0
    # The unwanted rule's findings from then until the change of mind, and how many were shown.
    later_findings: int = 0
    later_comments: int = 0
    useful_rules_muted: int = 0


class _Rule:
    def __init__(self, family: str, chance: random.Random) -> None:
        self._chance, self._frequency = chance, chance.uniform(0.1, 0.4)
        self._scores: deque[tuple[datetime, Score]] = deque(maxlen=_REMEMBERED)
        self._ids = count(1)
        self._facts = {
            **{"fingerprint": "0" * 16, "rule": f"ruff/{family}", "family": family},
            **{"category": Category.BUG, "severity": Severity.MEDIUM, "message": ""},
            **{"path": "a.py", "start_line": 1, "line": 1},
        }
        self._finding = Finding(**self._facts, confidence=0.9, inline=True, explanation="")

    def meet(self, pull: int, now: datetime, habit: Habit) -> tuple[int, bool]:
        """How many findings a pull request has, and whether they were shown."""
        chance = self._chance
        if chance.random() > self._frequency:
            return 0, True
        [found] = chance.choices((1, 2, 3), (80, 15, 5))
        known = (score for settled, score in self._scores if settled <= now)
        if Learned(known, now, pull).withholds(self._finding, _SETTINGS):
            return found, False
        # One person answers all of a pull request's comments alike, and takes a while.
        [lesson] = chance.choices(list(habit), list(habit.values()))
        settled = now + timedelta(hours=chance.expovariate(1 / 12))
        facts = self._facts | {"pull": pull, "lesson": lesson, "commit": "", "created_at": now}
        self._scores += [(settled, Score(**facts, id=next(self._ids))) for _ in range(found)]
        return found, True


def simulate(seed: int, habit: Habit) -> Course:
    chance, course = random.Random(seed), Course()
    unwanted, *useful = (_Rule(family, chance) for family in (_UNWANTED, *_USEFUL))
    # From two pull requests a week to five a day.
    pace, now = 0.3 * 17 ** chance.random(), datetime(2026, 1, 1, tzinfo=UTC)
    comments, muted, is_shown = 0, set(), True
    for pull in range(1, 2 * _PULLS_EACH_WAY + 1):
        now += timedelta(days=chance.expovariate(pace))
        muted |= {rule for rule in useful if not rule.meet(pull, now, ACTS)[1]}
        since_change = pull - _PULLS_EACH_WAY
        found, shown = unwanted.meet(pull, now, ACTS if since_change > 0 else habit)
        is_shown = shown if found else is_shown
        if since_change > 0:
            course.pulls_until_back = course.pulls_until_back if shown else since_change
        elif course.comments_until_quiet is not None:
            course.later_findings += found
            course.later_comments += found * shown
        elif shown:
            comments += found
        else:
            course.comments_until_quiet = comments
    back = course.pulls_until_back if is_shown else None
    return replace(course, pulls_until_back=back, useful_rules_muted=len(muted))


def figures(habit: Habit, teams: int = _TEAMS) -> dict[str, object]:
    courses = [simulate(seed, habit) for seed in range(teams)]
    until_quiet = [course.comments_until_quiet for course in courses]
    later = sum(course.later_findings for course in courses)
    return {
        "teams": teams,
        "comments_until_quiet": _spread(until_quiet),
        "teams_quiet_within_10": sum(n is not None and n <= _MOST_COMMENTS for n in until_quiet),
        "share_shown_after": round(sum(c.later_comments for c in courses) / max(1, later), 2),
        "useful_rules": teams * len(_USEFUL),
        "useful_rules_ever_muted": sum(course.useful_rules_muted for course in courses),
        # Until the last one on which it was withheld.
        "pulls_until_back": _spread([course.pulls_until_back for course in courses]),
    }


def _spread(values: Sequence[int | None]) -> dict[str, int | None]:
    ordered = [*sorted(v for v in values if v is not None), *[None] * values.count(None)]
    return {
        "median": ordered[len(ordered) // 2],
        "p90": ordered[len(ordered) * 9 // 10],
        "never": values.count(None),
    }


def main() -> None:
    results = {"rejecting": figures(REJECTS), "ignoring": figures(IGNORES)}
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
