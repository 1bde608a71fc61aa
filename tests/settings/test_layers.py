"""Defaults beneath a repository's settings, and locks above them."""

import pytest

from nitless.errors import InputError
from nitless.graders.enabling import configured_severity, find_family, is_enabled
from nitless.review.settings import (
    OPERATOR_VARIABLE,
    Layer,
    OperatorSettings,
    parse_settings,
    stacked,
)
from tests.settings.support import OURS

RULE = find_family("is-literal")
TABLE = "[[paths]]\nmatch = '*.py'\n"


def layered(*texts, locked=""):
    layers = [Layer(str(n), parse_settings(t.encode(), OURS, OURS)) for n, t in enumerate(texts)]
    operator = OperatorSettings.parse(f"[locked]\n{locked}".encode(), "operator.toml")
    return stacked(layers, operator.lock).settings


def test_a_value_replaces_the_one_beneath_even_with_the_default():
    settings = layered(
        "drafts = true\nmode = 'shadow'\nskip_labels = 'a'", "drafts = false\nskip_labels = []"
    )
    assert (settings.drafts, settings.mode, settings.skip_labels) == (False, "shadow", ())


def test_exclusions_notes_and_tables_add_up():
    settings = layered(
        f"exclude = 'gen/*'\ninstructions = 'One.'\n{TABLE}fail_on = 'low'\nmin_severity = 'low'",
        f"exclude = '!gen/own.py'\ninstructions = 'Two.'\n{TABLE}fail_on = 'high'",
    )
    assert (settings.excludes("gen/a.py"), settings.excludes("gen/own.py")) == (True, False)
    assert settings.instructions == "One.\nTwo."
    assert (settings.fail_on_for("a.py"), settings.min_severity_for("a.py")) == ("high", "low")


@pytest.mark.parametrize(("lower", "upper"), [("enable", "disable"), ("disable", "enable")])
def test_the_upper_layer_decides_a_rule_by_any_of_its_names(lower, upper):
    settings = layered(f"{lower} = 'is-literal'", f"{upper} = 'ruff/F632'")
    assert is_enabled(RULE, "a.py", settings) == (upper == "enable")


def test_the_upper_layer_decides_a_severity_by_any_of_its_names():
    settings = layered(
        "severity = {is-literal = 'low', bare-except = 'high'}", "severity.'ruff/F632' = 'high'"
    )
    assert configured_severity(RULE, "a.py", settings) == "high"
    assert configured_severity(find_family("bare-except"), "a.py", settings) == "high"


def test_a_lock_outranks_the_repository_and_its_tables():
    own = "use_model = true\ntoken_budget = 999\ndrafts = true\n"
    own += f"{TABLE}fail_on = 'never'\nexclude = true"
    settings = layered(
        own, locked="use_model = false\ntoken_budget = 0\nfail_on = 'high'\nexclude = []"
    )
    assert (settings.use_model, settings.token_budget, settings.drafts) == (False, 0, True)
    assert (settings.fail_on_for("a.py"), settings.excludes("a.py")) == ("high", False)


@pytest.mark.parametrize("place", ["", TABLE], ids=["top", "table"])
@pytest.mark.parametrize(("lock", "own"), [("enable", "disable"), ("disable", "enable")])
def test_a_locked_rule_cannot_be_switched_back(place, lock, own):
    settings = layered(
        f"{place}{own} = ['ruff/F632', 'bare-except']", locked=f"{lock} = 'is-literal'"
    )
    assert is_enabled(RULE, "a.py", settings) == (lock == "enable")
    assert is_enabled(find_family("bare-except"), "a.py", settings) == (own == "enable")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, f"Cannot read .*check {OPERATOR_VARIABLE}"),
        ("mdoe = 'shadow'", "operator.toml: .*did you mean 'mode'"),
        ("locked = true", r"\[locked\]: settings cannot be True"),
        ("locked.token_budget = '9'", r"\[locked\]: token_budget cannot be '9'"),
        ("[[locked.paths]]\nmatch = 'a'", "cannot be locked"),
    ],
)
def test_a_wrong_operators_file_is_named(tmp_path, text, expected):
    file = tmp_path / "operator.toml"
    if text:
        file.write_text(text)
    with pytest.raises(InputError, match=expected):
        OperatorSettings.from_environment({OPERATOR_VARIABLE: str(file)})
