"""Our reading of ruff's settings, against what ruff itself does with them."""

import json
import subprocess

import pytest
from ruff import find_ruff_bin

from nitless.review.linters import ruff
from nitless.review.linters.files import Stance
from tests.settings.support import stance

CODE = """\
import json


def total(prices=[]):
    unused = "\\d"
    try:
        return prices is 1
    except:
        return 0
"""
CODES = ("F401", "F841", "F632", "E722", "W605", "B006")
PATHS = ("a.py", "tests/a.py", "tests/unit/a.py", "src/tests/b.py", "docs/conf.py", "dist/a.py")
ALL = "lint.select = ['ALL']\n"
SETTINGS = {
    "all": ALL,
    "nothing": "lint.select = []",
    "groups": "lint.select = ['E', 'F']",
    "similar-prefixes": "lint.select = ['FURB', 'FA', 'EM', 'BLE']",
    "top-level": "select = ['F', 'B']\nignore = ['F841']",
    "code-over-group": "lint.select = ['F401']\nlint.ignore = ['F']",
    "ignored-code": "lint.select = ['F', 'W']\nlint.ignore = ['F4', 'W605']",
    "tie": "lint.select = ['F401', 'E']\nlint.ignore = ['F401']",
    "ignored-all": "lint.select = ['F8']\nlint.ignore = ['ALL']",
    "extend-select": "lint.select = ['E']\nlint.extend-select = ['B']\nlint.extend-ignore = ['E7']",
    "per-file": ALL + "lint.per-file-ignores = {'tests/*' = ['F401'], 'conf.py' = ['E']}",
    "per-file-folder": ALL + "lint.per-file-ignores = {'tests' = ['F401']}",
    "per-file-any-depth": ALL + "lint.per-file-ignores = {'**/tests/**/*.py' = ['ALL']}",
    "per-file-braces": ALL + "lint.per-file-ignores = {'**/{tests,docs}/*' = ['F']}",
    "per-file-negated": ALL + "lint.per-file-ignores = {'!src/**.py' = ['F401']}",
    "exclude-name": ALL + "exclude = ['tests']",
    "exclude-path": ALL + "extend-exclude = ['./docs/', 'tests/unit']",
    "exclude-braces": ALL + "exclude = ['{docs,src}']",
    "lint-exclude": ALL + "lint.exclude = ['tests/*', 'docs']",
    "include": ALL + "include = ['src/**/*.py']\nextend-include = ['docs/*.py']",
}
# The root's file, and that of `pkg`, which extends it.
EXTENDED = {
    "inherited": (ALL + "lint.ignore = ['F401']", ""),
    "replaced": (ALL + "lint.ignore = ['F401']", "lint.select = ['F']"),
    "group-over-code": (ALL + "lint.ignore = ['F401']", "lint.extend-select = ['F']"),
    "ignored-group": ("lint.select = ['F401', 'E722']", "lint.ignore = ['F']"),
    "carried": ("lint.select = []\nlint.ignore = ['F401']", "lint.select = ['F']"),
    "not-carried": ("lint.ignore = ['F401']", "lint.select = ['F']"),
    "roots-paths": (ALL + "lint.per-file-ignores = {'pkg/tests/*' = ['F401']}", ""),
    "own-paths": (
        ALL + "lint.per-file-ignores = {'a.py' = ['F401']}",
        "lint.per-file-ignores = {'tests/*' = ['E722']}",
    ),
    "added-paths": (
        ALL + "lint.per-file-ignores = {'a.py' = ['F401']}",
        "lint.extend-per-file-ignores = {'tests/*' = ['E722']}",
    ),
    "exclusions": (ALL + "exclude = ['tests']\nextend-exclude = ['docs']", "exclude = ['src']"),
}


def theirs_and_ours(directory, settings, folder=""):
    paths = [folder + path for path in PATHS]
    for path, text in (settings | dict.fromkeys(paths, CODE)).items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(text)
    options = ("--no-cache", "--exit-zero", "--quiet", "--output-format=json")
    output = subprocess.check_output([find_ruff_bin(), "check", *options], cwd=directory / folder)
    alerts = {(each["filename"], each["code"]) for each in json.loads(output)}
    pairs = [(path, code) for path in paths for code in CODES]
    return (
        {(path, code) for path, code in pairs if (str(directory / path), code) in alerts},
        {
            (p, c)
            for p, c in pairs
            if stance(ruff, settings, f"ruff/{c}", p, folder) == Stance.ENFORCED
        },
    )


@pytest.mark.parametrize("text", SETTINGS.values(), ids=SETTINGS)
def test_we_take_as_enforced_just_what_ruff_reports(tmp_path, text):
    theirs, ours = theirs_and_ours(tmp_path, {"ruff.toml": text})
    assert ours == theirs


@pytest.mark.parametrize(("root", "own"), EXTENDED.values(), ids=EXTENDED)
def test_and_so_where_one_file_extends_another(tmp_path, root, own):
    settings = {"ruff.toml": root, "pkg/ruff.toml": f"extend = '../ruff.toml'\n{own}"}
    theirs, ours = theirs_and_ours(tmp_path, settings, "pkg/")
    assert ours == theirs


def test_the_hidden_file_outranks_the_others(tmp_path):
    settings = {
        ".ruff.toml": "lint.select = ['F401']",
        "ruff.toml": "lint.select = ['F841']",
        "pyproject.toml": "[tool.ruff.lint]\nselect = ['E722']",
    }
    theirs, ours = theirs_and_ours(tmp_path, settings)
    assert ours == theirs


def test_we_assume_no_more_of_the_defaults_than_ruff_has(tmp_path):
    theirs, ours = theirs_and_ours(tmp_path, {"pyproject.toml": "[tool.ruff]\nline-length = 99"})
    assert {("a.py", "F401"), ("a.py", "E722")} <= ours <= theirs


@pytest.mark.parametrize("parent", ["ruff.toml", "../../outside.toml", "/missing.toml"])
def test_a_parent_that_leads_nowhere_leaves_the_files_own_settings(parent):
    files = {"ruff.toml": f"extend = '{parent}'\nlint.ignore = ['F401']"}
    assert stance(ruff, files, "unused-import") == Stance.OFF_BY_NAME
