"""What becomes of a thread when its tool is there, and when it is not."""

from nitless.github.operator import Operator
from nitless.graders import languages
from nitless.graders.imported.reading import read_sarif
from tests.github.fixtures import (
    as_maintainer,
    bot,
    graders,
    hub,
    open_pull,
    push,
    summary_of,
    threads,
)
from tests.languages.sarif import log, result
from tests.languages.test_trust import SCRIPT, path_without

__all__ = ["bot", "graders", "hub", "open_pull"]
GATE = {".nitless.toml": 'fail_on = "medium"\n'}


def test_only_the_tool_itself_can_say_fixed(bot, open_pull, graders, tools, tmp_path, monkeypatch):
    graders[:] = languages.GRADERS
    pull = open_pull({"a.sh": SCRIPT}, GATE)
    bot.review(pull)
    assert "```suggestion\ncd build || exit\n```" in threads(pull)[0].body

    push(pull, {"a.sh": SCRIPT.replace("build", "build || exit")})
    with monkeypatch.context() as patch:
        patch.setenv("PATH", path_without("shellcheck", tmp_path / "bin"))
        assert bot.review(pull).exit_code == 1
    assert "Not checked again" in summary_of(pull)
    assert not threads(pull)[0].body.startswith("Fixed")

    assert bot.review(pull).exit_code == 0
    assert threads(pull)[0].body.startswith("Fixed")


def test_an_imported_finding_stands_until_its_tool_is_silent(bot, open_pull, graders, tmp_path):
    def review_with(*results):
        (file := tmp_path / "in.sarif").write_text(log(*results))
        bot.operator = Operator(imported={pull.head_sha: read_sarif(file)})
        return bot.review(pull).exit_code

    pull = open_pull({"a.go": "open()\n"}, GATE)
    assert review_with(result("a.go", properties={"security-severity": "7"})) == 1
    assert "found by `sarif/vet/R1`" in threads(pull)[0].body
    assert "category=security" in threads(pull)[0].body

    # The results at hand are now those of an earlier commit.
    push(pull, {"a.go": "open()\nclose()\n"})
    assert bot.review(pull).exit_code == 1
    assert "Not checked again" in summary_of(pull)

    assert review_with() == 0
    (thread,) = threads(pull)
    assert thread.body.startswith("Fixed")
    assert "outcome=fixed" in thread.body


def test_closing_without_the_file_keeps_a_fix(bot, hub, open_pull, graders, tmp_path):
    pull = open_pull({"a.go": "open()\n"})
    for text, results in (("open(1)\n", [result("a.go")]), ("open(1, 2)\n", [])):
        push(pull, {"a.go": text})
        (file := tmp_path / "in.sarif").write_text(log(*results))
        bot.operator = Operator(imported={pull.head_sha: read_sarif(file)})
        bot.review(pull)
    push(pull, {"NEWS": "Opens.\n"})
    as_maintainer(hub, pull).merge()
    (score,) = bot.handle("pull_request", pull.event("closed")).scored.scores
    assert score.outcome == "fixed"
