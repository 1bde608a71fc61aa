"""`nitless config check`, `show` and `schema`."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from nitless.config import Settings
from nitless.review.settings import OPERATOR_VARIABLE, OperatorSettings, parse_settings
from tests.cli.support import nitless, refusal
from tests.settings.support import OURS, PROJECT, SAVINGS

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = (DOCS / "settings.schema.json").read_text("utf-8")
CLEAN = """\
# Café
exclude = ["données/"]
fail_on = "high"
severity = { mutable-default = "low" }
[[paths]]
match = ["scripts/"]
disable = ["ruff/F632"]
"""
RIGHT = [
    "",
    CLEAN,
    re.findall(r"```toml\n(.*?)```", (DOCS / "settings.md").read_text("utf-8"), re.DOTALL)[0],
    "fail_on = 'High'\nmode = ' SHADOW '\nseverity.is-literal = 'Low'",
    "exclude = 'a/'\nenable = 'unused-import'\nskip_labels = 'wip'",
    "disable = ['ruff/E501']",
    "max_comments = 25\ntoken_budget = 0",
    "[[paths]]\nmatch = 'a'\nexclude = true",
]
WRONG = {
    "failon = 'high'": "'failon'; did you mean 'fail_on'?",
    "Max-Comments = 3": "'Max-Comments'; did you mean 'max_comments'?",
    "api_key = 'a'": "unknown setting 'api_key'",
    "fail_on = 'hihg'": "fail_on cannot be 'hihg'",
    "fail_on = 'high.'": "did you mean 'high'?",
    "fail_on = ''": "fail_on cannot be ''",
    "fail_on = true": "fail_on cannot be True",
    "mode = 'shadwo'": "did you mean 'shadow'?",
    "min_severity = 'never'": "min_severity cannot be 'never'",
    "max_comments = '5'": "max_comments cannot be '5'",
    "max_comments = 26": "max_comments cannot be 26",
    "token_budget = -1": "token_budget cannot be -1",
    "drafts = 'yes'": "drafts cannot be 'yes'",
    "skip_labels = [1]": "skip_labels.0 cannot be 1",
    "enable = ['unused-imports']": "did you mean 'unused-import'?",
    "enable = ['ruff/E501']": "does not use the rule 'ruff/E501'",
    "disable = 'F632'": "did you mean 'ruff/F632'?",
    "severity = 'high'": "severity cannot be 'high'; it should be a table",
    "severity.is-litteral = 'low'": "did you mean 'is-literal'?",
    "severity.is-literal = 'lo'": "did you mean 'low'?",
    "[[paths]]\nmatch = []": "paths.0.match cannot be",
    "[[paths]]\nexclude = true": "paths.0.match is missing",
    "[[paths]]\nmatches = 'a'": "'paths.0.matches'; did you mean 'match'?",
    "[[paths]]\nmatch = 'a'\ndrafts = true": "drafts cannot be set by path",
    "[[paths]]\nmatch = 'a'\ndisable = ['is-litteral']": "did you mean 'is-literal'?",
    "[locked]\ndrafts = true": "unknown setting 'locked'",
}


def checked(directory, text, name=OURS):
    (directory / name).write_text(text, "utf-8")
    return nitless(directory, "config", "check", name)


def fits_the_schema(text):
    return Draft202012Validator(json.loads(SCHEMA)).is_valid(tomllib.loads(text))


def shown(project, *arguments, **variables):
    done = nitless(project.directory, "config", "show", *arguments, **variables)
    assert done.returncode == 0, done.stderr
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def test_the_published_schema_is_the_commands(tmp_path):
    assert nitless(tmp_path, "config", "schema").stdout == SCHEMA
    Draft202012Validator.check_schema(json.loads(SCHEMA))


def test_the_manual_has_every_key():
    manual = (DOCS / "settings.md").read_text("utf-8")
    assert [key for key in Settings.model_fields if not re.search(rf"`\[*{key}\]*`", manual)] == []


@pytest.mark.parametrize("text", RIGHT, ids=range(len(RIGHT)))
def test_right_settings_pass_the_check_and_the_schema(tmp_path, text):
    done = checked(tmp_path, text)
    assert (done.returncode, done.stdout) == (0, f"{OURS} is valid.\n")
    assert fits_the_schema(text)


@pytest.mark.parametrize(("text", "expected"), WRONG.items())
def test_wrong_settings_are_named_and_fail_the_schema(tmp_path, text, expected):
    assert expected in refusal(checked(tmp_path, text))
    assert not fits_the_schema(text)


@pytest.mark.parametrize(
    "text", ["```toml\ndrafts = true\n```", "drafts =\xa0true", "drafts: true"]
)
def test_what_is_not_toml_is_refused_with_its_line(tmp_path, text):
    assert re.search("not valid TOML.*line 2", refusal(checked(tmp_path, f"# Ours\n{text}")))


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_settings_as_people_save_them_mean_the_same(save):
    typed = CLEAN.replace('"high"', "'HIGH'").replace('"low"', "'Low'")
    typed = re.sub(r'= \[(".*")\]', r"= \1", typed)
    clean = parse_settings(CLEAN.encode(), OURS, OURS)
    assert parse_settings(save(typed), OURS, OURS) == clean
    operator = OperatorSettings.parse(save(f"{typed}[locked]\nmode = 'Shadow'\n"), "ours.toml")
    assert (operator.defaults[0].values, operator.locked) == (clean, {"mode": "shadow"})


def test_check_finds_the_working_trees_file_from_a_subfolder(project):
    def check():
        return nitless(project.directory / "pkg", "config", "check")

    project.write({"pkg/a.py": ""})
    assert "no settings" in check().stdout
    project.write({PROJECT: "[project]"})
    assert "has no [tool.nitless]" in check().stdout
    project.write({PROJECT: "[tool.nitless]\ndraft = true"})
    assert "did you mean 'drafts'" in refusal(check())
    project.write({OURS: ""})
    assert check().stdout.endswith(f"{OURS} is valid.\n")


def test_check_takes_an_operators_file(tmp_path):
    assert checked(tmp_path, "[locked]\nuse_model = false", "ours.toml").returncode == 0
    assert "[locked]: unknown setting" in refusal(checked(tmp_path, "[locked]\na = 1", "ours.toml"))


def test_check_names_a_missing_file(tmp_path):
    assert "Cannot read a.toml" in refusal(nitless(tmp_path, "config", "check", "a.toml"))


def test_show_gives_each_value_with_its_origin(project, tmp_path):
    operator = tmp_path / "operator.toml"
    operator.write_text("drafts = true\nexclude = 'a/'\nfail_on = 'low'\nlocked.mode = 'shadow'")
    project.commit({OURS: f"mode = 'summary'\n{CLEAN}"})
    lines = shown(project, **{OPERATOR_VARIABLE: str(operator)})
    own = f"{OURS} on the working tree"
    assert [line.split()[0] for line in lines] == list(Settings.model_fields)
    assert {
        "max_comments = 10 # default",
        "drafts = true # the operator's defaults",
        f'fail_on = "high" # {own}',
        f'exclude = ["a/", "données/"] # the operator\'s defaults, {own}',
        'mode = "shadow" # locked by the operator',
    } <= set(lines)


def test_show_applies_the_tables_to_a_path(project):
    project.commit({OURS: f"{CLEAN}fail_on = 'never'\n"})
    lines = shown(project, "--path", "./scripts/données/a.py")
    assert [line for line in lines if line.startswith(("fail_on ", "disable", "exclude"))] == [
        'fail_on = "never" # [[paths]] for scripts/',
        "disable = [] # default",
        'disable = ["ruff/F632"] # [[paths]] for scripts/',
        f"exclude = true # {OURS} on the working tree",
    ]


def test_show_works_in_an_ascii_locale(project):
    project.commit({OURS: CLEAN})
    done = project.nitless("config", "show", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert (done.returncode, 'exclude = ["donn' in done.stdout) == (0, True), done.stderr
