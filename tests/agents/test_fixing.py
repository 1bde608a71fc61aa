"""The model drafts fixes; only what passes our checks is offered."""

import json
from dataclasses import replace
from functools import partial

import pytest

from nitless.finding import Suggestion
from nitless.graders import ruff
from nitless.review import pipeline
from tests.agents.support import (
    FAULTY_JS,
    FAULTY_PY,
    ROUNDS_DOWN_JS,
    ROUNDS_DOWN_PY,
    SOUND_JS,
    SOUND_PY,
    candidate,
    fixes,
    review,
    sections,
)
from tests.change.fake_secrets import SECRETS
from tests.cli.support import nitless
from tests.project import Project
from tests.standin.model import defect

OLD, NEW = FAULTY_PY.split("\n")[1], SOUND_PY.split("\n")[1]
SMALL = candidate(2, OLD, NEW)
LARGE = candidate(2, OLD, f"{OLD}\n" + "    count += 0\n" * 8 + "    count += total % size > 0")
UNSOUND = candidate(2, OLD, "    count = math.ceil(total / size)")
BAD = {
    "does not parse": candidate(2, OLD, "    count = (total"),
    "brings a new fault": UNSOUND,
    "opens a hole": candidate(2, OLD, "    count = eval(total) // size"),
    "changes nothing": candidate(2, OLD, f"{OLD}  # Rounds up."),
    "replaces what is not there": candidate(2, "    count = 0", NEW),
    "is too long": candidate(2, OLD, f"{NEW}\n" * 21),
    "suppresses": candidate(2, OLD, f"{NEW}  # noqa"),
    "suppresses a whole file": candidate(2, OLD, f"{NEW}\n    # mypy: ignore-errors"),
    "adds an address": candidate(2, OLD, f"{NEW}\n    print('https://example.invalid')"),
    "forges a marker": candidate(2, OLD, f"{NEW}  # <!-- nitless:v1 -->"),
    "reorders the text": candidate(2, OLD, f"{NEW}  # \u202e"),
    "hides text in tag characters": candidate(2, OLD, f"{NEW}  # \U000e0041"),
    "hides a line break": candidate(2, OLD, f"{NEW}  # a\r    count = 0"),
    "writes the mask": candidate(2, OLD, f"{NEW} or '[MASKED]'"),
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pages"))
    return project.change({"pages.py": SOUND_PY}, {"pages.py": FAULTY_PY})


def offered(project, model, *candidates, claim=ROUNDS_DOWN_PY, **options):
    model.finds(claim)
    model.replies["fixes"] = fixes(*candidates)
    (found,) = review(project, model, **options).findings
    return found.suggestion


def test_the_best_candidate_that_passes_is_offered_with_its_score(pages, model):
    fix = offered(pages, model, UNSOUND, LARGE, SMALL)
    assert fix == Suggestion(2, 2, f"{NEW}\n", ("parses", "regraded"), score=60)


def test_a_large_fix_scores_less_and_is_offered_when_none_is_better(pages, model):
    assert offered(pages, model, UNSOUND, LARGE).score == 40


def test_only_three_candidates_are_tried(pages, model):
    assert offered(pages, model, UNSOUND, UNSOUND, UNSOUND, SMALL) is None


@pytest.mark.parametrize("bad", BAD.values(), ids=BAD)
def test_a_bad_candidate_is_refused_and_not_asked_for_again(pages, model, bad):
    assert offered(pages, model, bad) is None
    assert [agent for agent, _ in model.requests] == ["defects", "fixes"]


@pytest.mark.parametrize("lines", [(1, 1), (-5, 0), (2, 10**30)])
def test_a_miscounted_candidate_is_placed_by_the_text_it_replaces(pages, model, lines):
    fix = offered(pages, model, SMALL | {"start_line": lines[0], "line": lines[1]})
    assert (fix.start_line, fix.line) == (2, 2)


def test_unchanged_lines_are_trimmed_from_a_candidate(pages, model):
    fix = offered(pages, model, candidate(1, FAULTY_PY.strip(), SOUND_PY))
    assert (fix.start_line, fix.line, fix.replacement) == (2, 2, f"{NEW}\n")


def test_a_language_that_we_cannot_parse_gets_no_suggestion_and_no_call(project, model):
    project.change({"pages.js": SOUND_JS}, {"pages.js": FAULTY_JS, "a.py": "a = 1\n"})
    fix = candidate(2, FAULTY_JS.split("\n")[1], SOUND_JS.split("\n")[1])
    assert offered(project, model, fix, claim=ROUNDS_DOWN_JS) is None
    assert model.prompts("fixes") == []


def test_a_file_that_does_not_parse_even_with_the_fix_gets_no_suggestion(project, model):
    broken = "\n" * 9 + "print 'done'\n"
    project.change({"pages.py": SOUND_PY + broken}, {"pages.py": FAULTY_PY + broken})
    assert offered(project, model, SMALL) is None


def test_no_fix_is_called_checked_when_the_grader_crashed(pages, model):
    def crash(*_):
        raise RuntimeError("crashed")

    crashing = replace(ruff.GRADER, grade=crash)
    assert offered(pages, model, BAD["does not parse"], graders=[crashing]) is None


def test_a_fix_that_would_stretch_over_a_secret_is_refused(project, model):
    old = SOUND_PY.replace("    return", f"    print('{SECRETS['github'][1]}')\n    return")
    project.change({"pages.py": old}, {"pages.py": old.replace(NEW, OLD)})
    fix = candidate(4, "    return range(count)", "    return range(count + 1)")
    assert offered(project, model, fix) is None


def test_a_graders_finding_gets_the_candidate_that_removes_it(project, model):
    project.change({}, {"a.py": "def show(count):\n    print(total)\n"})
    tries = (candidate(2, "    print(total)", f"    print({x})") for x in ("+total", "count"))
    model.replies["fixes"] = fixes(*tries)
    (found,) = review(project, model).findings
    assert (found.rule, found.suggestion.replacement) == ("ruff/F821", "    print(count)\n")


def test_a_finding_with_a_fix_from_its_tool_costs_no_call(project, model):
    (found,) = review(project.change({}, {"a.py": "print(id is 'a')\n"}), model).findings
    assert (found.suggestion.replacement, model.prompts("fixes")) == ("print(id == 'a')\n", [])


def test_many_findings_are_fixed_in_one_round_each_with_its_own_candidates(project, model):
    paths = [f"p{number}.py" for number in range(6)]
    project.change({}, dict.fromkeys(paths, FAULTY_PY))
    model.finds(*(defect(path, 2, OLD) for path in paths))

    def mend(prompt):
        own = [path for path in paths if f'path="{path}"' in prompt]
        drafts = ([candidate(2, OLD, f"{NEW}  # {path}")] for path in own)
        return {"fixes": [{"id": n, "candidates": each} for n, each in enumerate(drafts, 1)]}

    model.replies["fixes"] = mend
    report = review(project, model)
    assert [found.suggestion.replacement.split()[-1] for found in report.findings] == paths
    assert [agent for agent, _ in model.requests] == ["defects", "fixes", "fixes"]


def test_the_fix_flag_writes_it_and_the_model_cannot_fault_its_own_fix(project, model, monkeypatch):
    monkeypatch.setattr(pipeline, "review", partial(pipeline.review, graders=[ruff.GRADER]))
    project.change({}, {"pages.py": FAULTY_PY})
    model.replies["defects"] = lambda prompt: {
        "defects": [defect("pages.py", 2, sections(prompt, "changed")["pages.py"].split("\n")[1])]
    }
    model.replies["fixes"] = fixes(SMALL)
    done = nitless(project.directory, "review", "--fix", "--format=json", **model.environment)
    assert (project.directory / "pages.py").read_text() == SOUND_PY
    assert "Fixed pages.py:2" in done.stderr
    assert (done.returncode, json.loads(done.stdout)["findings"]) == (0, [])
