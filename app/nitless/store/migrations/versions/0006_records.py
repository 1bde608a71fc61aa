"""Subjects, findings and overrides, and the columns and indexes that the dashboard reads."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

from nitless.change.secrets import masked
from nitless.store.cache import scope_key
from nitless.store.text import storable, storable_data

revision = "0006"
down_revision = "0005"

_SUMMED = "created_at endorsed commented background"
_FILTERS = "outcome severity family"
_INDEXES = {
    "projects": {"repository": "repository_id installation_id"},
    "subjects": {
        "time": "project_id reviewed_at subject comments",
        "all": "reviewed_at subject project_id comments",
    },
    "reviews": {
        "time": "project_id created_at id seconds tokens",
        "all": "created_at id project_id seconds tokens",
        "seconds": "seconds project_id created_at",
    },
    "findings": {
        "review": "review_id withheld",
        "subject": "project_id subject",
        "time": f"project_id is_latest created_at id {_FILTERS} withheld",
        "all": f"is_latest created_at id project_id {_FILTERS} withheld",
    },
    "scores": {
        "time": f"project_id created_at subject position {_FILTERS}",
        "all": f"created_at subject position project_id {_FILTERS}",
        "subject": f"project_id subject created_at position {_FILTERS}",
        "days": f"project_id day outcome {_SUMMED}",
        "all_days": f"day outcome project_id {_SUMMED}",
        "rules": f"project_id family outcome {_SUMMED}",
        "fixes": "seconds_to_fix project_id created_at",
    },
    "deliveries": {"time": "received_at guid", "pull": "repository_id received_at guid number"},
}


def upgrade() -> None:
    for index in ("ix_reviews_created_at", "ix_scores_time", "ix_deliveries_received_at"):
        op.drop_index(index)
    _add_columns()
    _create_tables()
    _carry_projects()
    _carry_subjects()
    _run(
        "UPDATE deliveries SET installation_id = jobs.installation_id,"
        " repository_id = jobs.repository_id, number = NULLIF(jobs.number, 0)"
        " FROM jobs WHERE jobs.delivery = deliveries.guid"
    )
    for table, indexes in _INDEXES.items():
        for name, columns in indexes.items():
            op.create_index(f"ix_{table}_{name}", table, columns.split())


def _required(name: str, kind: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _add_columns() -> None:
    for table in ("projects", "deliveries"):
        for name in ("installation_id", "repository_id"):
            op.add_column(table, sa.Column(name, sa.BigInteger))
    op.add_column("deliveries", sa.Column("number", sa.Integer))
    op.add_column("jobs", sa.Column("has_reviewed", sa.Boolean))
    op.add_column("reviews", _required("coverage", sa.Text, "{}"))
    for name in ("settings_origin", "url"):
        op.add_column("projects", sa.Column(name, sa.Text))
    for name in ("day", "endorsed"):
        op.add_column("scores", _required(name, sa.Integer, "0"))
    for name in ("outcome", "severity"):
        op.add_column("scores", _required(name, sa.String(20), ""))
    op.add_column("scores", _required("family", sa.Text, ""))
    for name in ("commented", "background", "seconds_to_fix"):
        op.add_column("scores", sa.Column(name, sa.Double))


def _create_tables() -> None:
    op.create_table(
        "subjects",
        sa.Column("project_id", sa.Integer, primary_key=True),
        sa.Column("subject", sa.String(64), primary_key=True),
        _required("reviewed_at", sa.Double),
        _required("comments", sa.Integer),
        _required("title", sa.Text),
    )
    op.create_table(
        "findings",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        _required("project_id", sa.Integer),
        _required("subject", sa.String(64)),
        _required("review_id", sa.BigInteger),
        _required("created_at", sa.Double),
        _required("is_latest", sa.Boolean),
        sa.Column("position", sa.Integer),
        sa.Column("outcome", sa.String(20)),
        _required("severity", sa.String(20)),
        _required("family", sa.Text),
        sa.Column("withheld", sa.String(20)),
        *(_required(name, sa.Text) for name in ("fingerprint", "path", "url", "detail")),
    )
    op.create_table(
        "mute_overrides",
        sa.Column("project_id", sa.Integer, primary_key=True),
        sa.Column("mute", sa.String(16), primary_key=True),
        _required("detail", sa.Text),
    )


def _run(statement: str, values: Any = None) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(statement), values)


def _insert(table: str, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        op.get_bind().execute(sa.table(table, *map(sa.column, rows[0])).insert(), rows)


def _carry_projects() -> None:
    own = "UPDATE projects SET installation_id = :installation_id, repository_id = :repository_id"
    for each in _run("SELECT installation_id, id, full_name FROM repositories").all():
        installation, repository, name = each.installation_id, each.id, each.full_name
        scope = f"installation {installation} repository {repository}"
        ids = {"installation_id": installation, "repository_id": repository}
        _run(f"{own} WHERE scope = :scope", ids | {"scope": scope_key(f"{scope} (shadow)")})
        row = ids | {"scope": scope_key(scope), "name": name}
        if not _run(f"{own}, name = :name WHERE scope = :scope", row).rowcount:
            _insert("projects", [row | {"kind": "app", "settings": "{}"}])


def _carry_subjects() -> None:
    _run(
        "INSERT INTO subjects (project_id, subject, reviewed_at, comments, title)"
        " SELECT project_id, subject, COALESCE(MAX(reviewed), MAX(said)), COUNT(said), '' FROM ("
        " SELECT project_id, subject, created_at AS reviewed, NULL AS said FROM reviews"
        " UNION ALL SELECT project_id, subject, NULL, created_at FROM scores"
        ") AS known GROUP BY project_id, subject"
    )
    own = "project_id = :project_id AND subject = :subject"
    for key in map(dict, _run("SELECT project_id, subject FROM subjects").mappings().all()):
        scores = {}
        for row in _run(f"SELECT position, created_at, detail FROM scores WHERE {own}", key).all():
            score = json.loads(row.detail) | {"position": row.position}
            scores[score["path"], score["fingerprint"]] = score
            columns = _score_columns(score, row.created_at)
            changes = ", ".join(f"{name} = :{name}" for name in columns)
            where = key | {"position": row.position}
            _run(
                f"UPDATE scores SET {changes} WHERE {own} AND position = :position", columns | where
            )
        query = f"SELECT id, head, created_at, report FROM reviews WHERE {own} ORDER BY id"
        rows = [row for review in _run(query, key).all() for row in _findings(review, scores)]
        latest = {(row["path"], row["fingerprint"]): row["review_id"] for row in rows}
        for each in rows:
            each |= key | {
                "is_latest": latest[each["path"], each["fingerprint"]] == each["review_id"]
            }
        _insert("findings", rows)


def _score_columns(score: dict[str, Any], created_at: float) -> dict[str, Any]:
    churn, seconds = (score["is_final"] and score["churn"]) or {}, None
    if score["addressed_at"]:
        said, fixed = (datetime.fromisoformat(score[at]) for at in ("created_at", "addressed_at"))
        seconds = max(0.0, (fixed - said).total_seconds())
    return {
        "day": int(created_at // 86_400),
        "outcome": score["outcome"],
        "severity": score["severity"],
        "family": storable(score["family"])[:200],
        "endorsed": int(score["endorsed"]),
        "commented": churn.get("commented"),
        "background": churn.get("background"),
        "seconds_to_fix": seconds,
    }


def _findings(review: sa.Row[Any], scores: dict[tuple[str, str], Any]) -> Iterator[dict[str, Any]]:
    """Also notes the review's coverage. A report does not tell its failures from its skips."""
    report = json.loads(review.report)
    coverage = {name: report[name] for name in ("base", "complete") if name in report}
    coverage["model"] = report.get("usage", {}).get("model")
    coverage["skipped"] = report.get("skipped", [])[:100]
    values = {"id": review.id, "coverage": json.dumps(storable_data(coverage))}
    _run("UPDATE reviews SET coverage = :coverage WHERE id = :id", values)
    for finding in (*report.get("findings", ()), *report.get("withheld", ())):
        score = scores.get((finding["path"], finding["fingerprint"]), {})
        finding["withheld"] = finding.pop("reason", None)
        if score.get("commit") == review.head:
            finding |= {"code": score["code"], "code_line": score["code_line"]}
        for part in filter(None, (finding, finding["suggestion"], finding.get("proof"))):
            texts = part.keys() & {"message", "explanation", "replacement", "test", "failure"}
            part.update({name: masked(part[name]) for name in texts})
        kept = storable_data(finding)
        yield {
            **{name: kept[name] for name in ("severity", "withheld", "fingerprint", "path")},
            **{name: score.get(name) for name in ("position", "outcome")},
            "review_id": review.id,
            "created_at": review.created_at,
            "family": kept["family"][:200],
            "url": "",
            "detail": json.dumps(kept),
        }
