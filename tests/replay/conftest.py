import pytest

from nitless.graders import ruff
from nitless.replay import running
from nitless.review import pipeline
from tests.browser import chromium, tab  # noqa: F401
from tests.replay.support import History


@pytest.fixture(autouse=True)
def _only_ruff(monkeypatch):
    monkeypatch.setattr(running, "GRADERS", (ruff.GRADER,))


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "project")


@pytest.fixture
def reviewed(monkeypatch):
    """The commits that get a first review, as opposed to a later check of their findings."""
    commits, review = [], pipeline.review

    def watched(revisions, *arguments):
        commits.append(revisions.head)
        return review(revisions, *arguments)

    monkeypatch.setattr(pipeline, "review", watched)
    return commits
