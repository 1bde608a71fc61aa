"""`nitless export`."""

import csv
import io
import json
import os

import pytest

from nitless.outcomes.score import Evidence, Fix
from tests.cli.support import nitless
from tests.github.fixtures import threads
from tests.github.samples import FIXABLE
from tests.learning.support import a_score, store

TOKEN = "ghp_" + "a1B2c3" * 6


@pytest.fixture
def export(tmp_path):
    def export(form, code=0, **variables):
        done = nitless(tmp_path, "export", "acme/shop", "--format", form, **variables)
        assert done.returncode == code, done.stderr
        if form == "csv":
            return list(csv.DictReader(io.StringIO(done.stdout)))
        return [json.loads(line) for line in done.stdout.splitlines()]

    return export


def reviewed(repo, bot, code=FIXABLE):
    repo.commit(branch := f"change{len(repo.pulls)}", {"paid.py": code})
    bot.on_push(pull := repo.open_pull(branch))
    return pull


def test_both_formats_hold_the_comment_the_suggestion_and_the_developers_fix(repo, bot, export):
    pull, own = reviewed(repo, bot), '    return status in ("paid", "free")\n'
    repo.commit(pull.branch, {"paid.py": f"def is_paid(status):\n{own}"})
    pull.merge()

    [record], [row] = (export(form, **bot.environment) for form in ("jsonl", "csv"))

    suggestion = '    return status == "paid"\n'
    assert (record["version"], record["repository"]) == (1, "acme/shop")
    assert (record["id"], record["outcome"]) == (threads(pull)[0].id, "fixed")
    assert (record["suggestion"]["replacement"], record["evidence"]["after"]) == (suggestion, own)
    assert (row["code"], row["suggestion"], row["after"]) == (FIXABLE, suggestion, own)
    assert (row["commit"], row["evidence_commit"]) == (pull.previous_head_sha, pull.head_sha)
    assert (row["path"], 0 < float(row["similarity"]) < 1) == ("paid.py", True)


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_a_secret_is_masked_wherever_it_stands(repo, bot, export, form):
    pull = reviewed(repo, bot, FIXABLE.replace('"paid"', f'"{TOKEN}"'))
    bot.on_comment(pull, "maya", f"/nitless ignore {TOKEN} is revoked.", threads(pull)[0])

    [record] = export(form, **bot.environment)

    assert TOKEN not in str(record)
    assert "[MASKED]" in str(record["suggestion"])


def test_a_pull_request_that_cannot_be_scored_does_not_cost_the_others(hub, repo, bot, export):
    lost, _ = reviewed(repo, bot), reviewed(repo, bot)
    hub.fail("GET", f"/pulls/{lost.number}$", 404)

    records = export("jsonl", 3, **bot.environment)

    assert [(record["pull"], record["code"]) for record in records] == [(1, ""), (2, FIXABLE)]


def test_no_cell_is_a_formula(export):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\n=1", "\tx", "\uff1d1", "'quoted"]
    fixes = [Fix(start_line=1, line=1, replacement=text) for text in texts]
    store([a_score(path=f.replacement, reason=f.replacement, suggestion=f) for f in fixes])

    rows = export("csv")

    for column in ("path", "reason", "suggestion"):
        assert [row[column] for row in rows] == [f"'{text}" for text in texts]
    assert [record["path"] for record in export("jsonl")] == texts


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_awkward_text_stays_in_its_record_as_valid_unicode(export, form):
    path, code = os.fsdecode(b"caf\xe9.py"), 'a = "é,;\u2028"\n\0\n'
    store([a_score(path=path, code=code, evidence=Evidence(path=path))])

    [record] = export(form)

    assert (record["path"], record["code"]) == ("caf\\udce9.py", code)
    assert "\udce9" not in json.dumps(record, ensure_ascii=False)


def test_nothing_to_export_is_no_failure(tmp_path, export):
    store([])
    done = nitless(tmp_path, "export", "acme/shop", "--format=csv")
    assert (done.stdout[:10], done.stderr) == ('"version",', "Exported 0 comments of acme/shop.\n")
    assert export("jsonl") == []
