"""`rules`, `init`, `doctor` and `--version`."""

import json
import re
import shutil
import sys
import tomllib
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pytest

from nitless.cli import doctor
from nitless.finding import Skipped
from nitless.graders.catalog import full_catalog
from tests.cli.support import nitless, refusal
from tests.project import run_program
from tests.reports.support import a_report
from tests.standin import GitHubStandIn

WORKFLOW = ".github/workflows/nitless.yml"
EXAMPLE = Path(__file__).parents[2] / "docs/examples/review.yml"


@pytest.mark.parametrize("program", ["nitless", "nitless-server", "nitless-action"])
def test_the_version_is_that_of_the_distribution(tmp_path, program):
    done = run_program(program, "--version", cwd=tmp_path)
    assert done.stdout == f"{program} {version('nitless')}\n"


def test_a_usage_error_points_to_the_help_of_its_own_command(tmp_path):
    assert "`nitless config show --help`" in refusal(nitless(tmp_path, "config", "show", "--bad"))


@pytest.mark.parametrize("arguments", [[], ["-h"]])
def test_help_lists_every_command(tmp_path, arguments):
    done = nitless(tmp_path, *arguments)
    listed = re.findall(r"^  (\w+)  ", done.stdout, re.MULTILINE)
    assert done.returncode == 0
    assert set(listed) >= {"review", "demo", "rules", "init", "doctor"}
    assert "...\n" not in done.stdout.partition("Commands:")[2]


def test_rules_lists_every_rule_as_text_and_as_json(tmp_path):
    names = [family.name for family in full_catalog().families]
    assert re.findall(r"^([a-z]\S+)", nitless(tmp_path, "rules").stdout, re.MULTILINE) == names
    listed = json.loads(nitless(tmp_path, "rules", "--format=json").stdout)["rules"]
    assert [rule["name"] for rule in listed if rule["why"] and rule["before"]] == names


@pytest.mark.parametrize("name", ["code-injection", "bandit/B307"])
def test_a_rule_is_explained_with_code_before_and_after(tmp_path, name):
    shown = nitless(tmp_path, "rules", name).stdout
    assert re.search(r"run their argument.*Before:.* eval\(.*After:.* int\(", shown, re.DOTALL)


@pytest.mark.parametrize(
    ("name", "meant"), [("undefined_name", "undefined-name"), ("f821", "ruff/F821")]
)
def test_a_misspelt_rule_gets_a_guess(tmp_path, name, meant):
    assert f"did you mean {meant!r}?" in refusal(nitless(tmp_path, "rules", name))


def test_init_writes_the_documented_workflow_at_the_root(project, monkeypatch):
    monkeypatch.setattr("nitless.cli.init._own_address", lambda: None)
    project.write({"pkg/a.py": ""})
    assert nitless(project.directory / "pkg", "init").returncode == 0
    assert (project.directory / WORKFLOW).read_text() == EXAMPLE.read_text().partition("\n")[2]


def test_init_points_the_workflow_at_the_named_action(project):
    nitless(project.directory, "init", "--action", "acme/nitless@v1")
    assert (project.directory / WORKFLOW).read_text().endswith("uses: acme/nitless@v1\n")


def test_init_says_when_it_has_not_applied_the_named_action(project):
    runs = [nitless(project.directory, "init", "--action", f"acme/nitless@v{n}") for n in (1, 2)]
    assert ["--action was not applied" in done.stdout for done in runs] == [False, True]


def test_the_settings_from_init_change_nothing_and_are_valid_once_uncommented(project):
    nitless(project.directory, "init")
    text = (project.directory / ".nitless.toml").read_text()
    assert tomllib.loads(text) == {}
    project.commit({".nitless.toml": re.sub(r"(?m)^# (?=\w+ =|\[)", "", text)})
    assert project.review().settings.paths[0].match == ("scripts/",)


def test_init_overwrites_nothing(project):
    project.write({WORKFLOW: "mine", ".nitless.toml": "mine"})
    assert nitless(project.directory, "init").stdout.count("Kept") == 2
    assert {(project.directory / p).read_text() for p in (WORKFLOW, ".nitless.toml")} == {"mine"}


def test_init_does_not_shadow_settings_in_pyproject(project):
    project.write({"pyproject.toml": "[tool.nitless]\nmax_comments = 3\n"})
    nitless(project.directory, "init")
    assert {path.name for path in project.directory.glob("*.toml")} == {"pyproject.toml"}


def test_init_follows_no_link_out_of_the_repository(project, tmp_path):
    (project.directory / ".github").symlink_to(tmp_path)
    assert "links out of the repository" in refusal(nitless(project.directory, "init"))
    assert not (tmp_path / "workflows").exists()


def test_doctor_really_runs_each_analyzer_and_needs_no_repository(tmp_path):
    done = nitless(tmp_path, "doctor")
    assert (done.returncode, done.stdout.count("FAIL")) == (0, 0)
    assert all(f"{name} {version(name)}" in done.stdout for name in ("pylint", "ruff"))


class TestDoctorsOtherChecks:
    @pytest.fixture(autouse=True)
    def _no_trial_review(self, monkeypatch):
        monkeypatch.setattr(doctor, "review_demo", a_report)

    @pytest.mark.parametrize(("ignored", "is_refused"), [("", True), (".venv\n", False)])
    def test_a_proof_environment_is_judged_as_a_review_would(self, project, ignored, is_refused):
        project.change({".gitignore": ignored}, {"a.py": ""})
        (python := project.directory / ".venv/bin/python").parent.mkdir(parents=True)
        python.symlink_to(sys.executable)
        done = nitless(project.directory, "doctor", NITLESS_PROOF_ENV=".venv")
        assert ("is part of the reviewed code" in done.stdout) == is_refused

    def test_a_broken_analyzer_gives_3(self, tmp_path, monkeypatch):
        broken = replace(a_report(), failures=(Skipped("ty", "failed"),))
        monkeypatch.setattr(doctor, "review_demo", lambda: broken)
        done = nitless(tmp_path, "doctor")
        assert done.returncode == 3
        assert "FAIL  analyzers: ty failed; install" in done.stdout

    @pytest.fixture
    def only_git(self, tmp_path):
        (tmp_path / "git").symlink_to(shutil.which("git"))
        return str(tmp_path)

    @pytest.mark.usefixtures("sandbox")
    def test_the_sandbox_is_tried_and_the_toolchains_are_named(self, tmp_path):
        done = nitless(tmp_path, "doctor")
        assert re.search(r"ok    sandbox: bubblewrap [\d.]+ ran a program", done.stdout)
        assert re.search(r"ok    Python: Python [\d.]+, ruff, ty", done.stdout)

    def test_what_only_debug_needs_is_no_failure(self, tmp_path, only_git):
        done = nitless(tmp_path, "doctor", PATH=only_git)
        assert done.returncode == 0
        assert re.search("--    sandbox: .* apt install bubblewrap", done.stdout.replace("`", ""))
        assert re.search("--    Go: .* go.dev", done.stdout)

    def test_proofs_without_a_sandbox_are_a_failure(self, tmp_path, only_git):
        done = nitless(tmp_path, "doctor", PATH=only_git, NITLESS_PROOF_ENV=sys.executable)
        assert done.returncode == 2
        assert "FAIL  sandbox: There is no sandbox" in done.stdout

    def test_broken_settings_are_caught_before_they_are_merged(self, project):
        project.commit()
        project.write({".nitless.toml": "max_comment = 3\n"})
        done = nitless(project.directory, "doctor")
        assert done.returncode == 2
        assert "FAIL  settings: .nitless.toml on the working tree: unknown" in done.stdout

    def test_a_token_from_a_named_env_file_is_tried_and_never_shown(self, tmp_path):
        with GitHubStandIn(tmp_path) as hub:
            token = hub.token("maya")
            (tmp_path / ".env").write_text(f'\ufeffexport GITHUB_TOKEN="{token}"\r\n')
            host = {"GITHUB_API_URL": hub.api_url, "GITHUB_SERVER_URL": hub.server_url}
            unnamed = nitless(tmp_path, "doctor", **host)
            named = nitless(tmp_path, "doctor", "--env-file=.env", **host)
            wrong = nitless(tmp_path, "doctor", "--env-file=.env", GITHUB_TOKEN="wrong", **host)
        assert "GITHUB_TOKEN is not set" in unnamed.stdout
        assert "ok    GitHub: maya" in named.stdout
        assert token not in named.stdout + named.stderr
        assert wrong.returncode == 2
        assert re.search("FAIL  GitHub: .*GITHUB_TOKEN", wrong.stdout)
