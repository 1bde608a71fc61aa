"""A year of a busy App's records, written in bulk in the shape that the ledger gives them."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from typing import Any
from uuid import UUID

from sqlalchemy import Engine, insert

from nitless.graders.catalog import full_catalog
from nitless.outcomes.reviewed import Coverage, KeptFinding
from nitless.outcomes.rows import finding_columns, score_columns
from nitless.store.app_tables import Delivery, Installation, Job, Repository
from nitless.store.cache import scope_key
from nitless.store.score_tables import DAY, FindingRow, Project, Review, ScoreRow, Subject
from nitless.store.tables import Base
from nitless_webhook.projects import scope_of
from tests.web.filling import CODE, TITLES, a_finding, score_of, sha

REPOSITORIES = 200
# Of all pull requests, the share in the first repository. The rest are spread evenly.
LAYOUTS = {"spread": 0.0, "one": 0.9}
_OUTCOMES = {"applied": 20, "fixed": 30, "rejected": 12, "ignored": 18, "edited": 8, "open": 12}
_COMMENTS_ON_A_PULL = (0, 0, 0, 1, 2, 3, 4, 6, 8, 10)
_WORDS = [f"term{number}" for number in range(300)]
_AT_ONCE = 20_000

_Row = tuple[type[Base], dict[str, Any]]


def fill(engine: Engine, layout: str, findings: int) -> None:
    """Every finding is a comment, and so has a score."""
    waiting: dict[type[Base], list[dict[str, Any]]] = defaultdict(list)

    def write() -> None:
        with engine.begin() as connection:
            for table, rows in waiting.items():
                connection.execute(insert(table), rows)
        waiting.clear()

    for number, (table, row) in enumerate(_Year(layout).rows(findings), 1):
        waiting[table].append(row)
        if not number % _AT_ONCE:
            write()
    write()
    if engine.name == "postgresql":
        # What autovacuum does within minutes.
        with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")


class _Year:
    def __init__(self, layout: str) -> None:
        self._share, self._chance, self._now = LAYOUTS[layout], random.Random(9), time.time()
        self._families = [family for family in full_catalog().families if not family.off_because]
        self._review_ids = count(1)
        self._numbers: dict[int, Iterator[int]] = defaultdict(lambda: count(1))

    def rows(self, findings: int) -> Iterator[_Row]:
        yield Installation, {"id": 1}
        for id_ in range(1, REPOSITORIES + 1):
            name, ids = f"acme/service{id_}", {"installation_id": 1, "id": id_}
            yield Repository, ids | {"full_name": name}
            facts = {"repository_id": id_, "scope": scope_key(scope_of(1, id_)), "kind": "app"}
            yield Project, ids | facts | {"name": name}
        done = 0
        while done < findings:
            comments = min(self._chance.choice(_COMMENTS_ON_A_PULL), findings - done)
            yield from self._pull(self._now - (1 - done / findings) * 360 * DAY, comments)
            done += comments

    def _pull(self, at: float, comments: int) -> Iterator[_Row]:
        chance = self._chance
        project = 1 if chance.random() < self._share else chance.randint(1, REPOSITORIES)
        number, review_id = next(self._numbers[project]), 0
        own = {"project_id": project, "subject": str(number)}
        yield Subject, own | {"reviewed_at": at, "comments": comments, "title": TITLES[number % 4]}
        for _ in range(chance.randint(1, 3)):
            cost = {"seconds": chance.uniform(2, 40), "tokens": chance.randrange(20_000)}
            review = {
                "id": (review_id := next(self._review_ids)),
                "created_at": at,
                "head": sha(at),
            }
            review |= {"report": "{}" + " " * 900 * comments}
            yield Review, own | cost | review | {"coverage": Coverage().model_dump_json()}
            if at > self._now - 30 * DAY:
                yield from self._traffic(at, project, number)
        for position in range(comments):
            finding, moment = self._finding(position), datetime.fromtimestamp(at, UTC)
            [outcome] = chance.choices(list(_OUTCOMES), list(_OUTCOMES.values()))
            score = score_of(finding, outcome, moment, number, code=CODE * 3)
            yield ScoreRow, own | score_columns(score) | {"position": position}
            link = {"review_id": review_id, "position": position, "outcome": outcome}
            facts = {"created_at": at, "url": score.url}
            yield FindingRow, own | finding_columns(finding) | link | facts

    def _finding(self, position: int) -> KeptFinding:
        """Half are the model's, each in words of its own."""
        path = f"service/module{position}.py"
        if self._chance.random() < 0.5:
            return a_finding("model-bug", path, message=" ".join(self._chance.sample(_WORDS, 12)))
        family = self._chance.choice(self._families)
        facts = {"family": family.name, "rule": family.seen_by[0], "severity": family.severity}
        return a_finding(path=path).model_copy(update=facts)

    def _traffic(self, at: float, project: int, number: int) -> Iterator[_Row]:
        """A review brings 20 deliveries and 10 jobs, mostly polls. They are kept for 30 days."""
        own = {"installation_id": 1, "repository_id": project, "number": number}
        for turn in range(20):
            guid = str(UUID(int=self._chance.getrandbits(128)))
            event = ("pull_request", "synchronize") if turn < 10 else ("check_run", "completed")
            yield (
                Delivery,
                own | {"guid": guid, "event": event[0], "action": event[1], "received_at": at},
            )
            if turn < 10:
                job = {"delivery": guid, "kind": "review" if turn < 2 else "poll", "seconds": 1.5}
                job |= {"state": "failed" if self._chance.random() < 0.002 else "done"}
                job |= {"has_reviewed": turn == 0, "note": "No reaction or reply is new."}
                yield Job, own | job | {"created_at": at, "run_at": at, "attempts": 1}
