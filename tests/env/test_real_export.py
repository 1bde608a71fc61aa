"""From a review on GitHub to a task."""

from nitless.env import CodeReviewEnv
from tests.cli.support import nitless
from tests.github.samples import FIXABLE
from tests.learning.conftest import *  # noqa: F403


def test_a_developers_own_fix_becomes_the_answer(tmp_path, repo, bot):
    repo.commit("paid", {"paid.py": f"import os\n\nHOME = os.sep\n\n\n{FIXABLE}"})
    bot.on_push(pull := repo.open_pull("paid"))
    own = '    return status in ("paid", "free")\n'
    repo.commit("paid", {"paid.py": f"import os\n\nHOME = os.sep\n\n\ndef is_paid(status):\n{own}"})
    pull.merge()
    export = nitless(tmp_path, "export", "acme/shop", **bot.environment)
    (tmp_path / "team.jsonl").write_text(export.stdout)
    issue = {"line": 2, "issue_type": "bug", "suggestion": own}
    issue["description"] = "`is` compares identity with a string literal, not equality."

    env = CodeReviewEnv(tmp_path / "team.jsonl")

    assert env.reset()[0]["code"] == FIXABLE
    assert env.step({"issues": [issue]})[1:3] == (1, True)
