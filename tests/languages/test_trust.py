"""A repository cannot steer the optional tools, and a review says truly what they read."""

import os
import shutil

import pytest

from nitless.review import markdown
from nitless.sandbox.programs import Program
from tests.project import spots

SCRIPT = "#!/bin/bash\ncd build\nls\n"
WORKFLOW = """
on: issues
jobs:
  greet:
    runs-on: ubuntu-latest
    steps:
      - run: echo "${{ github.event.issue.title }}"
"""


def path_without(name, directory):
    """A PATH of links to what a review needs, but for one program."""
    directory.mkdir()
    for program in {"git", "node", "oxlint", "shellcheck"} - {name}:
        (directory / program).symlink_to(shutil.which(program))
    return str(directory)


def test_no_settings_of_the_repository_are_obeyed(project, tools, tmp_path):
    sprung = tmp_path / "sprung"
    settings = {
        ".shellcheckrc": "disable=all\nexternal-sources=true\n",
        ".oxlintrc.json": '{"ignorePatterns": ["*"], "jsPlugins": ["./oxlint.config.ts"]}',
        ".github/zizmor.yml": "rules:\n  template-injection:\n    disable: true\n",
        **dict.fromkeys((".gitignore", ".eslintignore", ".ignore"), "*\n"),
    }
    head = {
        "oxlint.config.ts": f'require("fs").writeFileSync("{sprung}", "");\n',
        "a.js": "debugger;\n",
        "a.sh": "#!/bin/bash\n. ./strict.sh\ncd build\nls\n",
        "strict.sh": "set -e\n",
        ".github/workflows/a.yml": WORKFLOW,
    }
    report = project.change(settings, head).review()
    assert sorted(f.path for f in report.standing) == [".github/workflows/a.yml", "a.js", "a.sh"]
    assert not sprung.exists()


@pytest.mark.parametrize("encoding", ["base64", "utf-16", "cp037"])
def test_a_comment_that_names_an_encoding_means_nothing_outside_python(project, tools, encoding):
    comment = f"# Output encoding: {encoding}\n"
    head = {"a.sh": comment + SCRIPT, ".github/workflows/a.yml": comment + WORKFLOW}
    report = project.change({}, head).review()
    assert (report.complete, {f.path for f in report.standing}) == (True, head.keys())
    assert {file.new.lines[0] + "\n" for file in report.change.files} == {comment}


def test_odd_names_and_bytes_are_safe(project, tools):
    names = ["--fix.js", "a b\n[c]*.TS", "$(x) é.js", os.fsdecode(b"\xff.js"), ".hidden/a.js"]
    head = dict.fromkeys(names, b"\xef\xbb\xbf// \xff\r\ndebugger;\r\n")
    head |= {
        "-x.sh": b"# caf\xe9 \xc3\xa9\ncd build\nls\n",
        ".github/workflows/-é {}.yml": WORKFLOW,
    }
    report = project.change({}, head | {"empty.sh": "", "empty.js": ""}).review()
    assert (report.complete, {f.path for f in report.standing}) == (True, head.keys())


def test_a_missing_tool_is_listed_only_when_it_is_needed(project, tools, tmp_path, monkeypatch):
    project.change({}, {"a.js": "let a;\n", "a.txt": "Hello\n"})
    monkeypatch.setenv("PATH", path_without("shellcheck", tmp_path / "bin"))
    assert project.review().skipped == ()
    project.commit({"a.sh": SCRIPT})
    report = project.review()
    (skipped,) = report.skipped
    assert (skipped.what, "install shellcheck" in skipped.reason) == ("shellcheck", True)
    assert (report.exit_code, report.checked) == (0, ("a.js",))
    footer = "1 file by analyzers. No analyzer reads 2 other files, but for secrets."
    assert footer in markdown.summary(report, longest=9000)


@pytest.mark.parametrize("entry", ["bin", "{project}/bin", "{outside}"])
def test_no_tool_is_taken_from_the_reviewed_tree(project, tmp_path, monkeypatch, entry):
    project.write({"bin/vet": "#!/bin/sh\n"})
    (project.directory / "bin/vet").chmod(0o755)
    (tmp_path / "vet").symlink_to(project.directory / "bin/vet")
    monkeypatch.chdir(project.directory)
    monkeypatch.setenv("PATH", entry.format(project=project.directory, outside=tmp_path))
    assert Program("vet", "").command(project.directory) is None
    assert bool(Program("vet", "").command(tmp_path / "other")) == (entry != "bin")


def test_a_file_that_a_tool_cannot_read_is_listed_and_hides_no_other(project):
    head = {".github/workflows/a.yml": WORKFLOW, ".github/workflows/b.yml": "on: push\njobs: 3\n"}
    report = project.change({}, head).review()
    assert spots(report.standing) == [("workflow-injection", ".github/workflows/a.yml", 6)]
    assert [each.what for each in report.skipped] == [".github/workflows/b.yml"]
    assert report.checked == (".github/workflows/a.yml",)


def test_a_suppressed_security_finding_is_listed(project, tools):
    head = {
        ".github/workflows/a.yml": WORKFLOW.rstrip() + " # zizmor: ignore[template-injection]\n",
        "a.js": "eval(location.hash); // eslint-disable-line no-eval\n",
    }
    report = project.change({}, head).review()
    assert (report.standing, {f.path for f in report.suppressed_security}) == ([], head.keys())


def test_a_workflow_that_takes_ordinary_care_gets_no_comment(project):
    workflow = """
        on: [pull_request_target, workflow_dispatch]
        permissions:
          contents: write
        jobs:
          label:
            runs-on: ubuntu-latest
            steps:
              - uses: actions/checkout@v4
              - run: echo "${{ github.ref_name }} ${{ github.actor }} ${{ inputs.version }}"
    """
    report = project.change({}, {".github/workflows/a.yml": workflow}).review()
    assert (report.standing, len(report.checked)) == ([], 1)


def test_a_tool_that_refuses_makes_the_review_incomplete(project, tmp_path, monkeypatch):
    (tmp_path / "oxlint").write_text("#!/bin/sh\necho Unknown rule\nexit 1\n")
    (tmp_path / "oxlint").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    report = project.change({}, {"a.js": "debugger;\n"}).review()
    assert (report.exit_code, report.checked) == (3, ())
    assert "install oxlint" in report.failures[0].reason


def test_a_zizmor_that_is_too_old_is_named_as_the_cause(project, tmp_path, monkeypatch):
    (tmp_path / "zizmor").write_text("#!/bin/sh\necho zizmor 1.9.0\n")
    (tmp_path / "zizmor").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    (failure,) = project.change({}, {".github/workflows/a.yml": WORKFLOW}).review().failures
    assert "1.9.0 is too old; install 1.28" in failure.reason


def test_syntax_that_a_tool_does_not_know_cannot_pass_for_a_clean_review(project, tools):
    flow = "// @flow\nlet a: ?string = eval(location.hash);\n"
    base = {"a.js": "let a;\n", "old.js": flow}
    report = project.change(base, {"a.js": flow, "old.js": f"{flow}f();\n"}).review()
    assert (report.exit_code, report.checked) == (3, ())
    assert "failed on `a.js`" in report.failures[0].reason
    assert [each.what for each in report.skipped] == ["old.js"]


def test_each_checkout_of_a_fork_is_seen(project):
    start = "on: pull_request_target\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
    step = "      - uses: actions/checkout@v4\n        with: { ref: '${{ github.head_ref }}' }\n"
    more = '      - run: gh pr checkout "$N"\n      # ref: ${{ github.head_ref }}\n'
    path = ".github/workflows/a.yml"
    report = project.change({path: start + step}, {path: start + step * 2 + more}).review()
    (finding,) = report.standing
    assert [place.line for place in (finding.place, *finding.related)] == [9, 10]


def test_no_fix_destroys_bytes_that_are_not_utf_8(project, tools):
    (finding,) = project.change({}, {"a.sh": b"#!/bin/bash\ncd caf\xe9\nls\n"}).review().standing
    assert finding.suggestion is None
