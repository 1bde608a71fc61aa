"""Repository settings: where they are found, what is refused, and what they do to a review."""

import re

import pytest

from nitless.config import Settings
from nitless.finding import Reason
from tests.change.support import FAULT, reasons
from tests.cli.support import nitless, refusal
from tests.project import Project

OURS, PROJECT = ".nitless.toml", "pyproject.toml"
SAVED = {
    "plain": {OURS: "max_comments = 3"},
    "notepad": {OURS: b"\xef\xbb\xbf# Caf\xc3\xa9\r\nmax_comments = 3\r\n"},
    "pasted-from-pyproject": {OURS: "[tool.nitless]\nmax_comments = 3\n"},
    "pyproject": {PROJECT: "[project]\nname = 'a'\n\n[tool.nitless]\nmax_comments = 3\n"},
    "pyproject-notepad": {PROJECT: b"\xef\xbb\xbf[tool.nitless]\r\nmax_comments = 3"},
    "pyproject-dotted": {PROJECT: "[tool]\nnitless.max_comments = 3\n"},
    "pyproject-quoted": {PROJECT: "[tool]\n'nitless' = { max_comments = 3 }\n"},
    "both": {OURS: "max_comments = 3\n", PROJECT: "[tool.nitless]\nmax_comments = 4\n"},
}
BROKEN = {
    "not-toml": ("fail_on = high", "not valid TOML: .*line 1.*; correct the file"),
    "utf-16": ("max_comments = 3".encode("utf-16"), "not UTF-8 text; save it as UTF-8"),
    "misspelt": ("fail-on = 'high'", "unknown setting 'fail-on'; did you mean 'fail_on'"),
    "unknown": ("colour = 'red'", "unknown setting 'colour'; use one of .*fail_on"),
    "quoted-number": ("max_comments = '3'", "max_comments cannot be '3'; it should be .*integer"),
    "too-many": ("max_comments = 99", "cannot be 99; .*25"),
    "level": ("min_severity = 'severe'", "cannot be 'severe'; it should be 'low', 'medium'"),
    "rule": ("disable = ['unused-imports']", "no rule .*; did you mean 'unused-import'"),
    "pattern": ("exclude = ['[z-a].py']", "exclude cannot be .*; .*as in .gitignore"),
    "backslash": ("exclude = ['build\\']", "exclude cannot be .*; .*as in .gitignore"),
    "no-match": ("[[paths]]\nexclude = true", "paths.0.match is missing; add it"),
    "single-brackets": ("[paths]\nmatch = 'a'", r"paths cannot be .*; .*\[\[paths\]\]"),
}


@pytest.mark.parametrize("files", SAVED.values(), ids=SAVED)
def test_settings_are_read_however_they_were_saved(project, files):
    project.commit(files)
    assert project.review().settings.max_comments == 3


@pytest.mark.parametrize(
    "files",
    [{OURS: ""}, {PROJECT: "[project\n"}, {PROJECT: "# See [tool.nitless].\n"}],
    ids=["empty", "broken-but-not-ours", "only-mentioned"],
)
def test_a_file_with_no_settings_leaves_the_defaults(project, files):
    project.commit(files)
    assert project.review().settings.model_fields_set == set()


@pytest.mark.parametrize(("text", "expected"), BROKEN.values(), ids=BROKEN)
def test_broken_settings_are_named_with_the_remedy(project, text, expected):
    project.commit({OURS: text})
    line = refusal(nitless(project.directory, "review", "--head=HEAD"))
    assert re.match(f"nitless: .nitless.toml on main.*{expected}", line)


def test_settings_come_from_the_tip_of_the_base_not_from_the_merge_base(project):
    project.change({OURS: "max_comments = 1\n"}, {OURS: "broken"})
    project.git("switch", "--quiet", "main")
    project.commit({OURS: "max_comments = 3\n"})
    assert project.review(head="feature").settings.max_comments == 3


@pytest.mark.xdist_group("settings")
class TestEffects:
    SETTINGS = """
        [tool.nitless]
        exclude = "migrations/"
        fail_on = "Critical"
        disable = ["ruff/F821"]
        severity = { code-injection = "medium" }

        [[tool.nitless.paths]]
        match = ["pay/"]
        enable = ["undefined-name", "request-without-timeout"]
        severity = { "bandit/B307" = "critical" }

        [[tool.nitless.paths]]
        match = "scripts/**/*.py"
        min_severity = "high"

        [[tool.nitless.paths]]
        match = "old/"
        max_comments = 0

        [[tool.nitless.paths]]
        match = "*_snapshot.py"
        exclude = true
    """
    FAULTS = f"import requests\n{FAULT}print(total)\nrequests.get(input())\n"

    @pytest.fixture(scope="class")
    @classmethod
    def report(cls, tmp_path_factory):
        paths = ["a.py", "pay/a.py", "scripts/a.py", "old/a.py", "migrations/a.py", "a_snapshot.py"]
        project = Project(tmp_path_factory.mktemp("settings"))
        return project.change({PROJECT: cls.SETTINGS}, dict.fromkeys(paths, cls.FAULTS)).review()

    def shown(self, report, path):
        return {f.family: (f.severity, f.inline) for f in report.findings if f.path == path}

    def test_the_repositorys_rules_and_severities_apply(self, report):
        assert self.shown(report, "a.py") == {"code-injection": ("medium", True)}

    def test_a_rule_that_is_switched_off_is_listed_as_muted(self, report):
        muted = {(f.path, f.family) for f in report.withheld_for(Reason.MUTED)}
        assert ("a.py", "undefined-name") in muted

    def test_a_table_overrides_them_for_its_paths(self, report):
        shown = self.shown(report, "pay/a.py")
        assert shown.keys() == {"code-injection", "undefined-name", "request-without-timeout"}
        assert shown["code-injection"] == ("critical", True)

    def test_a_finding_below_a_paths_least_severity_opens_no_thread(self, report):
        assert self.shown(report, "scripts/a.py") == {"code-injection": ("medium", False)}

    def test_a_paths_cap_holds_back_only_its_own_findings(self, report):
        assert [finding.path for finding in report.withheld_for(Reason.OVER_CAP)] == ["old/a.py"]

    def test_excluded_files_are_skipped(self, report):
        assert reasons(report).keys() == {"migrations/a.py", "a_snapshot.py"}

    def test_the_gate_counts_the_configured_severity(self, report):
        assert [finding.path for finding in report.blocking()] == ["pay/a.py"]

    def test_a_flag_outranks_the_gate_in_every_table_and_changes_nothing_else(self):
        settings = Settings(
            fail_on="low", paths=[{"match": "a", "fail_on": "low", "exclude": True}]
        )
        flagged = settings.overridden("--fail-on", fail_on="never")
        assert (flagged.fail_on_for("a"), flagged.excludes("a")) == ("never", True)
        assert settings.overridden("--fail-on", fail_on=None).fail_on_for("a") == "low"
