"""The oldest Python that a project supports, and syntax that is too new for it."""

import pytest

from nitless.graders.target import NEWEST, OLDEST, Targets
from tests.project import Project, spots
from tests.settings.support import PROJECT, change_of, reviewed

pytestmark = pytest.mark.xdist_group("target")
HATCH = "[tool.hatch.envs.old]\npython = '3.8'\n"
DECLARED = {
    "plain": (PROJECT, '[project]\nrequires-python = ">=3.9"', 9),
    "upper-first": (PROJECT, "[project]\nrequires-python='<4, >= 3.10.2'", 10),
    "compatible": (PROJECT, b'\xef\xbb\xbf[project]\r\nrequires-python = "~=3.12"\r\n', 12),
    "only-upper": (PROJECT, "[project]\nrequires-python = '<3.12'", NEWEST),
    "comment": (PROJECT, "[project]\n# requires-python = '>=3.8'", NEWEST),
    "poetry": (PROJECT, f"{HATCH}[tool.poetry.dependencies]\nrich = '*'\npython = '^3.10'", 10),
    "another-tool": (PROJECT, f"[tool.poetry.dependencies]\n{HATCH}", NEWEST),
    "after-another-tool": (PROJECT, f"{HATCH}[project]\nrequires-python = '>=3.11'", 11),
    "ruff": ("ruff.toml", "target-version = 'py310'", 10),
    "setup-cfg": ("setup.cfg", "[options]\npython_requires = >=3.8", 8),
    "setup-py": ("setup.py", "setup(name='a', python_requires='>=3.9')", 9),
    "ancient": ("setup.cfg", "[options]\npython_requires = >=3.5", OLDEST),
    "future": (PROJECT, "[project]\nrequires-python = '>=3.40'", NEWEST),
}
NEW = "type Price = float\n"


def requiring(version):
    return f"[project]\nrequires-python = '>={version}'\n"


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("targets"))
    project.commit({f"{case}/{name}": text for case, (name, text, _) in DECLARED.items()})
    with change_of(project) as change:
        yield Targets(change)


@pytest.mark.parametrize("case", DECLARED)
def test_the_version_is_read_where_projects_declare_it(targets, case):
    assert targets.minor_for(f"{case}/src/a.py", "") == DECLARED[case][2]


def test_only_syntax_that_the_change_adds_and_the_nearest_project_lacks_is_reported(project):
    base = {PROJECT: requiring(3.9), "old.py": NEW, "raised/" + PROJECT: requiring(3.9)}
    head = {
        "a.py": f"total = 1\n{NEW}",
        "a.pyi": NEW,
        "old.py": f"{NEW}total = 1\n",
        "script.py": f'# /// script\n# requires-python = ">=3.12"\n# ///\n{NEW}',
        "raised/a.py": NEW,
        "raised/" + PROJECT: requiring(3.12),
    }
    report = reviewed(project.change(base, head))
    assert spots(report.findings) == [("too-new-syntax", "a.py", 2)]
    assert "3.9" in report.findings[0].explanation


def test_newer_syntax_hides_no_other_fault(project):
    report = reviewed(project.change({PROJECT: requiring(3.9)}, {"a.py": f"{NEW}print(total)\n"}))
    assert spots(report.findings) == [("too-new-syntax", "a.py", 1), ("undefined-name", "a.py", 2)]
