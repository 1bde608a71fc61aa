"""Trust rule 4: settings name no endpoint, key or command, and stay with their repository."""

import pytest

from nitless.config import Settings
from nitless.errors import InputError
from tests.cli.support import nitless, refusal
from tests.project import Project


@pytest.mark.parametrize("key", ["base_url", "api_url", "model", "api_key", "token", "command"])
def test_such_a_setting_is_refused_at_any_level_and_its_value_is_not_shown(key):
    for data in ({key: "private"}, {"paths": [{"match": "*", key: "private"}]}):
        with pytest.raises(InputError, match=rf"unknown setting '(paths\.0\.)?{key}'") as refused:
            Settings.validated(data, "settings")
        assert "private" not in str(refused.value)


def test_a_rules_name_cannot_carry_an_option_to_an_analyzer(project):
    project.commit({".nitless.toml": "enable = ['pylint/no-member --load-plugins=plugin']\n"})
    assert "--load-plugins" in refusal(nitless(project.directory, "review"))


def test_a_settings_file_that_is_a_link_is_not_followed(project, tmp_path):
    (tmp_path / "elsewhere.toml").write_text("max_comments = 3\n")
    (project.directory / ".nitless.toml").symlink_to(tmp_path / "elsewhere.toml")
    project.commit()
    assert "is a link" in refusal(nitless(project.directory, "review"))


def test_settings_reach_neither_the_next_review_nor_a_nested_repository(project):
    project.commit({".nitless.toml": "exclude = ['*']\n"})
    nested = Project(project.directory / "nested").change({}, {"a.txt": "a\n"})
    assert project.review().settings.excludes("a.txt")
    assert nested.review().change.by_path.keys() == {"a.txt"}
