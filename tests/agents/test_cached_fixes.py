"""A fix that passed is kept for the same code, wherever that turns up in the repository."""

import pytest

from tests.agents.support import FAULTY_PY, ROUNDS_DOWN_PY, candidate, fixes, review
from tests.project import Project

MENDED = "    count = ceil(total / size)\n"
WITH_CEIL = "from math import ceil\n\nprint(ceil)\n"


@pytest.fixture(autouse=True)
def _fixed_once(project, model):
    model.finds(ROUNDS_DOWN_PY)
    model.replies["fixes"] = fixes(candidate(2, "    count = total // size", MENDED))
    (found,) = review(project.change({}, {"pages.py": WITH_CEIL + FAULTY_PY}), model).findings
    assert found.suggestion.replacement == MENDED
    model.replies["fixes"] = fixes()
    model.requests.clear()


def test_a_cached_fix_skips_the_model_and_follows_its_code(project, model):
    project.commit({"pages.py": f"{WITH_CEIL}\n\n{FAULTY_PY}"})
    (found,) = review(project, model).findings
    assert (found.suggestion.line, found.suggestion.replacement) == (7, MENDED)
    assert model.prompts("fixes") == []


def test_a_cached_fix_is_checked_again(project, model):
    project.commit({"pages.py": FAULTY_PY})
    (found,) = review(project, model).findings
    assert (found.suggestion, len(model.prompts("fixes"))) == (None, 1)


def test_another_repository_gets_neither_the_reply_nor_the_fix(tmp_path, model):
    other = Project(tmp_path / "other").change({}, {"pages.py": WITH_CEIL + FAULTY_PY})
    (found,) = review(other, model).findings
    assert (found.suggestion, len(model.requests)) == (None, 2)
