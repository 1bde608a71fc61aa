"""Settings, reports, exports and task files, as each version wrote or took them."""

import json
import tomllib

import pytest

from nitless.change.local import open_repository
from nitless.env import CodeAnalysisEnv, CodeReviewEnv
from nitless.review.settings import OperatorSettings, load_settings
from tests.life.shop import PROPOSAL
from tests.promises.comparing import load, lost
from tests.promises.sampling import report_in

WORDING = ("message", "explanation", "why")


def test_a_loss_is_seen_and_an_addition_is_not():
    kept = {"a": [{"b": 1, "c": None}], "d": "text"}

    assert lost(kept, {"a": [{"b": 1, "c": None, "e": 2}], "d": "words"}, ["d"]) == []
    assert len(lost(kept, {"a": [{"b": 2}], "d": 3}, ["d"])) == 3
    assert len(lost(kept, {"a": [], "d": "words"})) == 2


@pytest.mark.parametrize(
    ("sample", "name"), [("nitless.toml", ".nitless.toml"), ("project.toml", "pyproject.toml")]
)
def test_a_repositorys_settings(samples, project, sample, name):
    content = (samples / sample).read_bytes()
    kept = tomllib.loads(content.decode())
    commit = project.commit({name: content})

    loaded = load_settings(open_repository(project.directory), commit, "main")

    assert lost(kept.get("tool", {}).get("nitless", kept), loaded.settings.model_dump()) == []


def test_an_operators_settings(samples):
    file = samples / "operator.toml"

    own = OperatorSettings.from_environment({"NITLESS_SETTINGS_FILE": str(file)})

    [defaults] = own.defaults
    kept = tomllib.loads(file.read_text(encoding="utf-8"))
    assert lost(kept, {**defaults.values, "locked": own.locked}) == []


def test_the_same_change_gives_the_same_report_and_fingerprints(samples, tmp_path):
    kept, today = load(samples / "report.json"), json.loads(report_in(tmp_path / "project"))

    assert [len(kept[part]) for part in ("findings", "withheld", "skipped")] == [4, 1, 1]
    varying = (*WORDING, *kept["usage"], "base", "head", "confidence", "score")
    assert lost(kept, today, varying) == []


def test_an_export_is_played_as_tasks(samples):
    rows = {row["code"]: row for row in load(samples / "export.jsonl")}
    with pytest.warns(UserWarning, match="Left out 2 of 4"):
        env = CodeReviewEnv(samples / "export.jsonl")
    rewards = {}

    for seed in range(20):
        row = rows[env.reset(seed=seed)[0]["code"]]
        if row["path"] not in rewards:
            issue = {"line": row["line"], "issue_type": "bug", "description": row["message"]}
            fix = {"suggestion": row["evidence"]["after"]}
            rewards[row["path"]] = env.step({"issues": [issue | fix]})[1]
            assert row["code"] == PROPOSAL[row["path"]]

    assert rewards == pytest.approx({"orders.py": 1, "export.py": 1})


def test_a_task_file(samples):
    file = samples / "tasks.jsonl"
    in_words, by_line = tasks = load(file)
    words, lines = CodeAnalysisEnv(file), CodeReviewEnv(file, task_id=by_line["task_id"])

    for task in reversed(tasks):
        shown, _ = words.reset(options={"task_id": task["task_id"]})
        fields = ("repository_id", "code_input", "difficulty_level")
        assert lost({name: task[name] for name in fields}, shown) == []
        assert task["problem_description"] in shown["problem_description"]
    answer = {
        "identified_issues": in_words["expected_issues"],
        "suggested_fixes": in_words["expected_fixes"],
    }
    lines.reset()

    assert words.step(answer)[1] == pytest.approx(1)
    assert lines.step({"issues": by_line["expected_issues"]})[1] == pytest.approx(1)
