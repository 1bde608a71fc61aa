"""Which flows a change is blamed for, where, and how they rank beside bandit's alerts."""

import pytest

from nitless.finding import Reason, Severity
from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("flow-changes")

IMPORTS = "import os, pickle, shlex, flask  # noqa: F401\n"
HELPER = f'{IMPORTS}def show(name):\n    os.system("ls " + name)\n'


def view(*lines, name="view"):
    body = "".join(f"    {line}\n" for line in lines)
    return f'def {name}():\n    x = flask.request.args["x"]\n{body}'


def files(*lines):
    """The source is on line 3."""
    return IMPORTS + view(*lines)


def with_module(helper):
    return {"a.py": f"import flask\nfrom .b import load\n{view('load(x)')}", "b.py": helper}


GUARD = ("if not x.isalnum():", "    flask.abort(400)")
CHECK = f"{IMPORTS}def need(v):\n    print(v)\n%s{view('need(x)', 'open(x)')}"
ROUTED = f'{IMPORTS}@flask.app.route("/<%s>")\ndef view(n):\n    open(f"a/{{n}}")\n'
CASES = {
    "a path in order": Case(
        "",
        HELPER + view("y = x.strip()", "show(y)"),
        ("shell-injection a.py:3 a.py:5 a.py:6 a.py:7",),
    ),
    "a new caller of an old helper": Case(
        HELPER, HELPER + view("show(x)"), ("shell-injection a.py:6 a.py:5 a.py:3",)
    ),
    "a second caller": Case(
        HELPER + view("show(x)"),
        HELPER + view("show(x)") + view("show(x)", name="other"),
        ("shell-injection a.py:9 a.py:8 a.py:3",),
    ),
    "a new caller with a constant": Case(HELPER, HELPER + view('show("a")', "return x")),
    "a new source for an old call": Case(
        files("y = os.sep", "print(x)", "eval(y)"),
        files("y = x", "print(x)", "eval(y)"),
        ("code-injection a.py:4 a.py:3 a.py:6",),
    ),
    "a second source": Case(
        files("open(x)"),
        files('open(x + flask.request.form["y"])'),
        ("path-traversal a.py:4 a.py:3",),
    ),
    "a sanitiser removed": Case(
        files("y = shlex.quote(x)", "os.system(y)"),
        files("y = x", "os.system(y)"),
        ("shell-injection a.py:4 a.py:3 a.py:5",),
    ),
    "a guard removed": Case(
        files(*GUARD, "print(1)", "open(x)"),
        files("print(1)", "open(x)"),
        ("path-traversal a.py:4 a.py:3 a.py:5",),
    ),
    "a validator emptied": Case(
        CHECK % "    assert v.isalnum()\n",
        CHECK % "    assert v\n",
        ("path-traversal a.py:4 a.py:6 a.py:8",),
    ),
    "a converter removed": Case(
        ROUTED % "int:n", ROUTED % "n", ("path-traversal a.py:2 a.py:3 a.py:4",)
    ),
    "a sanitiser removed in another module": Case(
        with_module("import os\ndef load(n):\n    m = os.path.basename(n)\n    open(m)\n"),
        with_module("import os\ndef load(n):\n    m = os.path.normpath(n)\n    open(m)\n"),
        ("path-traversal b.py:3 a.py:4 a.py:5 b.py:4",),
    ),
    "two callers of a new helper": Case(
        "",
        f"{IMPORTS}def load(n):\n    open(n)\n{view('load(x)')}{view('load(x)', name='other')}",
        ("path-traversal a.py:3 a.py:5 a.py:6 a.py:8 a.py:9",),
    ),
    "reformatted": Case(files("os.system('ls '+x)"), files("os.system(", '    "ls " + x', ")")),
    "renamed": Case(files("y = x", "open(y)"), IMPORTS + view("z = x", "open(z)", name="page")),
    "moved down": Case(
        IMPORTS + view("show(x)") + HELPER.removeprefix(IMPORTS), HELPER + view("show(x)")
    ),
    "moved to another file": Case(
        {"a.py": files("open(x)") + "A = 1\n" * 20},
        {"a.py": "A = 1\n" * 20, "b.py": files("open(x)")},
    ),
    "rewritten as a helper": Case(
        files("open(x)"), files("load(x)") + "def load(name):\n    return open(name)\n"
    ),
    "cut into pieces": Case(files("open(x)"), files('a, b = x.split(":")', "open(a + b)")),
    "moved into a helper": Case(
        files("return open(x)"), files("return load(x)") + "def load(x):\n    return open(x)\n"
    ),
    "a step added": Case(files("open(x)"), files("x = x.strip()", "open(x)")),
    "an edit in an old helper": Case(
        with_module("def load(n):\n    open(n)\n"),
        with_module("def load(n):\n    print(n)\n    open(n)\n"),
    ),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("changes"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments


def test_request_data_ranks_a_call_higher_under_the_same_rule(project):
    head = {
        "a.py": f"{IMPORTS}def view(x):\n    pickle.loads(x)\n",
        "b.py": files("pickle.loads(x)"),
    }
    reached, alone = project.change({}, head).review().findings
    assert (reached.path, reached.rule, alone.rule) == ("b.py", "bandit/B301", "bandit/B301")
    assert (reached.severity, alone.severity) == (Severity.HIGH, Severity.MEDIUM)
    assert reached.confidence > alone.confidence
    assert reached.explanation.startswith(
        "`request.args` comes from the request and reaches `pickle.loads`."
    )


def test_a_new_caller_is_told_of_the_sink(project):
    report = project.change({"a.py": HELPER}, {"a.py": HELPER + view("show(x)")}).review()
    (finding,) = report.findings
    assert (finding.rule, finding.inline) == ("flow/shell", True)
    assert finding.message.startswith("`os.system` hands its command to a shell")


def test_a_suppressed_string_covers_its_flow(project):
    text = files('q = f"SELECT a FROM t WHERE b = {x}"  # nosec', "flask.db.execute(q)")
    report = project.change({}, {"a.py": text}).review()
    assert not report.findings
    reasons = [held.reason for held in report.withheld if held.finding.family == "sql-injection"]
    assert reasons == [Reason.SUPPRESSED]


def test_long_and_deep_code_is_followed(project):
    branches = [line for n in range(150) for line in (f"elif x == 'a{n}':", "    x += 'b'")]
    loops = [f"{' ' * n}for _ in x:" for n in range(18)]
    sum_of_many = " + ".join(["x"] * 300)
    text = files("if os.sep:", "    pass", *branches, *loops, f"{' ' * 18}open({sum_of_many})")
    report = project.change({}, {"a.py": text}).review()
    assert [finding.family for finding in report.findings] == ["path-traversal"]
