"""Scores of comments that nobody saw, straight from reports."""

from types import SimpleNamespace

from nitless.change.git import Repository
from nitless.cli.review import review_locally
from nitless.github.shadow import shadow_scores
from nitless.graders.imported.reading import read_sarif
from nitless.outcomes.judging import Ending
from tests.languages.sarif import log, result
from tests.outcomes.stage import PAID


def scored(project, earlier=(), imported=()):
    report = review_locally(project.directory, "main", "HEAD", imported=imported)
    mirror = SimpleNamespace(repository=Repository(project.directory), fetch_available=set)
    head = SimpleNamespace(sha=report.head)
    pull = SimpleNamespace(number=1, html_url="", head=head, ending=Ending.OPEN)
    return shadow_scores(mirror, pull, report, earlier)


def test_a_fault_is_not_fixed_by_breaking_the_file_in_which_it_shows(project):
    caller = "from prices import total\n\nprint(total(1))\n"
    base = {"prices.py": "def total(a):\n    return a\n", "cart.py": caller}
    project.change(base, {"prices.py": "def total(a, b):\n    return a + b\n"})
    first = scored(project)
    project.commit({"cart.py": caller + "def (\n"})

    assert [score.outcome for score in scored(project, first)][:1] == ["open"]


def test_a_fault_is_not_fixed_by_becoming_a_stub_that_its_grader_does_not_read(project):
    code = "def fetch(page):\n    return page\n\n\nLIMIT = fetch(1, 2)\n"
    first = scored(project.change({}, {"a.py": code}))
    project.commit({"a.py": None, "a.pyi": code})

    assert [score.outcome for score in scored(project, first)] == ["open"]


def test_a_secret_that_only_another_tool_knows_is_not_kept_beside_a_comment(project, tmp_path):
    sarif = tmp_path / "a.sarif"
    sarif.write_text(log(result("a.py", 2, text="A hard-coded secret.", level="note")))
    project.change({}, {"a.py": PAID.replace("\n", '\n    print("open sesame")\n', 1)})

    scores = scored(project, imported=read_sarif(sarif))

    assert any("is_paid" in score.code for score in scores)
    assert not any("sesame" in score.model_dump_json() for score in scores)


def test_a_secret_named_only_in_the_explanation_is_not_kept_once_it_is_gone(project, tmp_path):
    sarif = tmp_path / "a.sarif"
    text = "Do not commit this value. It is a hard-coded secret."
    sarif.write_text(log(result("a.py", 2, text=text, level="error")))
    project.change({}, {"a.py": PAID.replace("\n", '\n    print("open sesame")\n', 1)})
    first = scored(project, imported=read_sarif(sarif))
    project.commit({"a.py": PAID.replace("\n", "\n    print(1)\n", 1)})

    later = scored(project, first)

    assert any(score.family.startswith("sarif/") for score in later)
    assert not any("sesame" in score.model_dump_json() for score in later)
