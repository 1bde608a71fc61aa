"""What each linter's file says of a rule, however it was saved."""

import pytest

from nitless.review.linters import flake8, pylint, ruff
from nitless.review.linters.files import Stance
from tests.settings.support import PROJECT, SAVINGS, stance

ON, OFF, NAMED, UNSAID = Stance
FLAKE8 = {
    "max-line-length = 99": ON,
    "select = E,W": UNSAID,
    "select = E\nextend-select = F4": ON,
    "ignore = E501, F401": NAMED,
    "extend_ignore =\n  E501,  # long\n  # unused\n  F401": NAMED,
    "ignore = F": OFF,
    "select = F401\nignore = F": ON,
    "exclude = .git,shop": UNSAID,
    "extend-exclude = ./shop/*.py": UNSAID,
    "per-file-ignores = cart.py:F401": NAMED,
    "per-file-ignores =\n  a.py,shop/*: E501,F401\n  b.py: E722": NAMED,
    "per-file-ignores =\n  a.py: F401\n  shop/*: E722": ON,
    "per-file-ignores = shop:F401": ON,
}
PYLINT = {
    "jobs = 2": ON,
    "disable = unused-import": NAMED,
    "disable = C,\n  w0611": NAMED,
    'disable = "unused-import"': NAMED,
    "disable = W": OFF,
    "disable = all": UNSAID,
    "disable = all\nenable = W": ON,
    "disable = W\nenable = unused-import": ON,
    "errors-only = yes": UNSAID,
    "ignore = CVS,shop": UNSAID,
    "ignore-paths = ^(shop|documentation)/.*$": UNSAID,
    "ignore-patterns = ^\\.#": ON,
    "ignore-patterns = .*": UNSAID,
}
SAMPLES = {
    "ruff.toml": (ruff, "# Café\n[lint]\nignore = ['F401']\n"),
    ".flake8": (flake8, "[flake8]\n# Café\nignore =\n  E501,\n  F401\n"),
    ".pylintrc": (pylint, "[MESSAGES CONTROL]\n# Café\ndisable =\n  C,\n  W0611\n"),
}


@pytest.mark.parametrize(("options", "expected"), FLAKE8.items())
def test_flake8(options, expected):
    files = {".flake8": f"[flake8]\n{options}"}
    assert stance(flake8, files, "unused-import", "shop/cart.py") == expected


@pytest.mark.parametrize(("options", "expected"), PYLINT.items())
def test_pylint(options, expected):
    files = {"pylintrc": f"[MAIN]\n{options}"}
    assert stance(pylint, files, "unused-import", "shop/cart.py") == expected


@pytest.mark.parametrize(
    ("linter", "name", "text"),
    [
        (flake8, "setup.cfg", "[metadata]\nname = 100%\n[flake8]\nignore = F401"),
        (flake8, "tox.ini", "[flake8]\nignore = F401"),
        (flake8, PROJECT, "[tool.flake8]\nignore = ['F401']"),
        (pylint, "setup.cfg", "[pylint.messages_control]\ndisable = W0611"),
        (pylint, PROJECT, "[tool.pylint.'MESSAGES CONTROL']\ndisable = 'C, W0611'"),
        (pylint, "pylintrc.toml", "[tool.pylint]\ndisable = ['unused-import']"),
    ],
)
def test_each_of_a_linters_files_is_read(linter, name, text):
    assert stance(linter, {name: text}, "unused-import") == NAMED


@pytest.mark.parametrize("linter", [ruff, flake8, pylint])
def test_a_shared_file_with_no_section_of_a_linters_says_nothing(linter):
    files = {PROJECT: "[tool.black]", "setup.cfg": "[metadata]", "tox.ini": "[tox]"}
    assert stance(linter, files, "unused-import") is None


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_how_a_file_was_saved_does_not_matter(name, save):
    linter, text = SAMPLES[name]
    assert stance(linter, {name: save(text)}, "unused-import") == NAMED


@pytest.mark.parametrize("name", [".flake8", ".pylintrc"])
def test_an_ini_file_may_have_old_line_endings_and_encodings(name):
    linter, text = SAMPLES[name]
    assert (
        stance(linter, {name: text.replace("\n", "\r").encode("cp1252")}, "unused-import") == NAMED
    )


@pytest.mark.parametrize("content", [b"[lint", b"\xff\xfe[\0", b"ignore: [F401"])
@pytest.mark.parametrize("name", SAMPLES)
def test_a_malformed_file_says_nothing(name, content):
    assert stance(SAMPLES[name][0], {name: content}, "unused-import") is None


@pytest.mark.parametrize(
    "text",
    [
        "select = 5\nlint = 'F'\nextend = 1",
        "select = [['F'], {a = 1}, '(']\nper-file-ignores = ['a']",
        f"select = []\nexclude = ['[z-a]', '{'{a,b}' * 40}', '']\nper-file-ignores.a = true",
    ],
)
def test_values_of_the_wrong_kind_enforce_nothing(text):
    assert stance(ruff, {"ruff.toml": text}, "unused-import") == UNSAID
