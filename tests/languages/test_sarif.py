"""Other tools' results, through a real review."""

import subprocess

import pytest
from ruff import find_ruff_bin

from nitless.cli.review import review_locally
from nitless.errors import InputError
from nitless.graders.imported import reading
from nitless.graders.imported.locating import paths_of
from nitless.review import markdown
from nitless.review.json_report import to_json
from nitless.review.sarif import to_sarif
from tests.languages.sarif import log, result
from tests.languages.test_secrets import TOKEN
from tests.project import Project

SETTINGS = """
exclude = ["gen/**"]
disable = ["sarif/vet/muted", "sarif/noisy"]
max_comments = 3
[severity]
"sarif/vet/grave" = "critical"
"""
NEW = "src/my café.go"


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    base = {".nitless.toml": SETTINGS, "a.go": "old()\nmoved()\n", "same.go": "same()\n"}
    head = {
        "a.go": "old()\nadded()\n\tmoved()\n",
        NEW: "".join(f"call{n}()\n" for n in range(9)) + 'login("ann", "hunter two")\n',
        "gen/b.go": "made()\n",
    }
    return Project(tmp_path_factory.mktemp("sarif")).change(base, head)


@pytest.fixture
def review(changed, tmp_path):
    def run(text, encoding="utf-8"):
        (file := tmp_path / "in.sarif").write_text(text, encoding)
        return review_locally(changed.directory, "main", "HEAD", imported=reading.read_sarif(file))

    return run


def places(findings):
    return sorted((finding.path, finding.line) for finding in findings)


def test_only_what_is_on_added_lines_is_new(review):
    results = [result("a.go", line) for line in (1, 2, 2, 3, 99)]
    results += [result("same.go"), result("gen/b.go"), result("a.go", None), result(NEW, None)]
    report = review(log(*results))
    assert places(report.standing) == [("a.go", 2), (NEW, 1)]
    assert {(f.rule, f.inline) for f in report.standing} == {("sarif/vet/R1", True)}


def test_a_baseline_outranks_the_diff(review):
    states = [("a.go", 2, "unchanged"), (NEW, 1, "absent"), ("same.go", 1, "new")]
    states += [("gen/b.go", 1, "new")]
    report = review(log(*(result(path, line, baselineState=s) for path, line, s in states)))
    assert [(f.path, f.inline) for f in report.standing] == [("same.go", False)]


def test_each_way_to_name_a_file_is_understood(review, changed):
    root = changed.directory.as_uri()
    uris = [
        NEW,
        "./src/my%20caf%C3%A9.go",
        f"{root}/src/my%20caf%C3%A9.go",
        f"{changed.directory}/{NEW}",
        {"uri": "my%20caf%C3%A9.go", "uriBaseId": "SRC"},
        {"uri": NEW, "uriBaseId": "%SRCROOT%"},
        {"index": 0},
        "src\\my café.go",
    ]
    text = log(
        *(result(uri, line) for line, uri in enumerate(uris, 1)),
        *(result(uri) for uri in ("../a.go", "/usr/lib/a.go", "https://example.com/a.go")),
        originalUriBaseIds={
            "ROOT": {"uri": f"{root}/"},
            "SRC": {"uri": "src/", "uriBaseId": "ROOT"},
        },
        artifacts=[{"location": {"uri": NEW}}],
    )
    report = review(text, "utf-8-sig")
    assert places(report.standing) == [(NEW, line) for line in range(1, 9)]
    assert (len(report.findings), len(report.withheld_for("over-cap"))) == (3, 5)
    assert "3 of its results named no file" in report.skipped[-1].reason


@pytest.mark.parametrize("root", ["file:///src/", "file:///C:/work/x/", "D:\\a\\x\\"])
def test_the_root_of_another_machine_is_worked_out(root, tmp_path):
    ours = {f"{root}a.go": "a.go", f"{root}lib/a.go": "lib/a.go"}
    assert paths_of([*ours, "/go/pkg/a.go"], {"a.go", "lib/a.go"}, tmp_path) == ours


def test_levels_and_scores_become_severities(review):
    rules = [
        {"id": "scored", "properties": {"security-severity": "9.1"}},
        {"id": "tagged", "properties": {"tags": ["CWE-89"], "security-severity": "high"}},
        {"id": "default", "defaultConfiguration": {"level": "error"}},
    ]
    results = [result(NEW, n, rule["id"]) for n, rule in enumerate(rules, 1)]
    results += [result(NEW, 4, level="note"), result(NEW, 5, "grave"), result(NEW, 6, kind="pass")]
    found = sorted(review(log(*results, rules=rules), "utf-16").standing, key=lambda f: f.line)
    assert [f"{f.category} {f.severity}" for f in found] == [
        *("security critical", "security medium", "bug high", "lint low", "bug critical")
    ]


def test_settings_and_suppressions_apply(review):
    hidden = {"suppressions": [{"kind": "inSource"}], "properties": {"security-severity": 8}}
    refused = {"suppressions": [{"kind": "external", "status": "rejected"}]}
    report = review(
        log(result(NEW, 1, "muted"), result(NEW, 2, **hidden), result(NEW, 3, **refused))
    )
    assert [f.line for f in report.standing] == [3]
    assert [f.line for f in report.suppressed_security] == [2]
    assert [f.line for f in report.withheld_for("muted")] == [1]
    assert review(log(result(NEW), tool="Noisy")).standing == []


def test_a_stored_message_is_filled_in(review):
    rules = [{"id": "R1", "messageStrings": {"m": {"text": "[{0}](1) leaks {{it}}. Close it"}}}]
    message = {"id": "m", "arguments": ["`f`"]}
    (finding,) = review(log(result(NEW, message=message), rules=rules)).standing
    assert (finding.message, finding.explanation) == ("`f` leaks {it}.", "Close it.")


def test_its_text_is_only_text(review):
    text = "@ann <img src=x> [a](https://example.com) <!-- nitless:v1 summary -->\x1b" + " no" * 999
    report = review(log(result(NEW, rule="a b`" * 99, text=text), tool="<Vet>"))
    page = markdown.summary(report, longest=60_000)
    assert not [each for each in ("<img", "<!--", "\x1b", " @ann", " [a](") if each in page]
    assert (len(report.standing[0].rule), len(report.standing[0].message) <= 200) == (100, True)


@pytest.mark.parametrize(
    ("tool", "text"), [("Gitleaks", "Found hunter two"), ("Vet", 'Bad password "hunter two"')]
)
def test_a_secret_that_it_quotes_is_not_repeated(review, tool, text):
    report = review(log(result(NEW, 10, text=text), tool=tool))
    assert len(report.standing) == 1
    assert "hunter" not in to_json(report) + to_sarif(report)


def test_a_tool_that_failed_makes_the_review_incomplete(review):
    report = review(log(result(NEW), invocations=[{"executionSuccessful": False}]))
    assert (len(report.standing), [each.what for each in report.failures]) == (1, ["sarif/vet"])


@pytest.mark.parametrize("kind", ["toolExecutionNotifications", "toolConfigurationNotifications"])
@pytest.mark.parametrize(("level", "listed"), [("error", ["sarif/vet"]), ("warning", [])])
def test_a_tool_that_finished_despite_an_error_is_listed(review, kind, level, listed):
    invocation = {"executionSuccessful": True, kind: [{"level": level}]}
    report = review(log(result(NEW), invocations=[invocation]))
    assert (report.complete, [each.what for each in report.skipped if "/vet" in each.what]) == (
        True,
        listed,
    )


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is not JSON"),
        ("[" * 100_000, "is not JSON"),
        ("[]", "not an object"),
        ('{"version": "1.0.0", "runs": []}', "`version`"),
        (log(result("a.go", "first")), "runs.0.results.0.locations.0.+startLine"),
        (" " * 100_001, "past the limit"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused(text, problem, review, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_FILE", 100_000)
    with pytest.raises(InputError, match=problem):
        review(text)


def test_the_command_takes_a_real_tools_file_and_repeats_nothing(project, tmp_path):
    project.change({"a.py": "print(1)\n"}, {"a.py": "print(1)\nprint(missing)\n"})
    (other := tmp_path / "other.sarif").write_text(log(result("a.py", 2, level="error")))
    command = [
        find_ruff_bin(),
        "check",
        "--isolated",
        "--no-cache",
        "--select=F,T",
        "--output-format=sarif",
    ]
    ruff = subprocess.run(command, cwd=project.directory, capture_output=True, check=False)
    (own := tmp_path / "ruff.sarif").write_bytes(ruff.stdout)
    found = project.json("--sarif", own, "--sarif", other)["findings"]
    assert sorted((f["rule"], f["line"]) for f in found) == [
        *(("ruff/F821", 2), ("sarif/ruff/T201", 2), ("sarif/vet/R1", 2))
    ]
    done = project.nitless("review", "--sarif", "none.sarif")
    assert (done.returncode, "Cannot read the SARIF file" in done.stderr) == (2, True)


def test_code_that_was_only_laid_out_anew_is_old(project, tmp_path):
    project.change({"a.go": "f(a, 'b')\nx\ng(a)\n"}, {"a.go": 'f(\n\ta,\n\t"b",\n)\nx\ng(b)\n'})
    (file := tmp_path / "in.sarif").write_text(log(result("a.go", 2), result("a.go", 6)))
    assert [each["line"] for each in project.json("--sarif", file)["findings"]] == [6]


def test_a_secret_that_only_another_tool_sees_is_in_no_excerpt_or_fix(project, tools, tmp_path):
    head = {
        "a.sh": 'cd "hunter two"\nls\n',
        "a.js": 'eval(login("hunter two"));\n',
        "a.txt": f"{TOKEN}\n",
    }
    results = [
        result("a.sh", text="A password is in the code."),
        *(result(p, rule="api-key", properties={"security-severity": 8}) for p in list(head)[1:]),
    ]
    (file := tmp_path / "in.sarif").write_text(log(*results))
    shown = project.change({}, head).nitless("review", "--sarif", file).stdout
    assert "hunter" not in shown
    assert ("a.js:1  sarif/" in shown, "a.txt:1  sarif/" in shown) == (True, False)
