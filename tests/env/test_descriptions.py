import pytest

from nitless.env.catalog import KINDS
from nitless.env.descriptions import fits
from nitless.env.task import Fault
from nitless.review.issue import Issue

# For some kinds: a faulty line, its fix, and what reviewers might say of it.
CASES = {
    "off-by-one": (
        "if len(title) < limit:",
        "if len(title) <= limit:",
        "Should be <= instead of <.",
        "Off-by-one: wrong operator causes an IndexError",
        "A title of exactly `limit` characters is cut, though the docstring says to keep it.",
        "The comparison is strict, so at the boundary the function does the opposite of what its"
        " docstring promises: it never returns the original title, but a shortened one. This is a"
        " classic off-by-one, caused by the wrong operator, and callers lose the last character.",
    ),
    "out-of-bounds": (
        "return ordered[rank]",
        "return ordered[rank - 1]",
        "IndexError when rank == len(ordered)",
        "`rank` is 1-based but is used as a 0-based position, so the next element comes back.",
        "Off-by-one, index out of range",
    ),
    "wrong-operator": (
        "mean = sum(values) // count",
        "mean = sum(values) / count",
        "Uses // instead of /",
        "Floor division truncates the mean.",
    ),
    "wrong-variable": (
        "means.append(sum(run) / len(prices))",
        "means.append(sum(run) / width)",
        "Divides by len(prices) rather than the size of the window.",
        "The denominator should be width.",
    ),
    "wrong-function": (
        "names = list(points)",
        "names = sorted(points)",
        "The names are not sorted, so ties are not broken alphabetically.",
        "should be sorted(points)",
    ),
    "inverted-condition": (
        "if item not in seen:",
        "if item in seen:",
        "The membership test is backwards.",
        "Inverted check: new items are skipped and only duplicates are kept.",
    ),
    "early-exit": (
        "break",
        "continue",
        "break should be continue",
        "`break` stops the loop, so the remaining rows are lost.",
    ),
    "missing-return": ("found", "return found", "The function always returns None."),
    "sql-injection": (
        "rows = db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")",
        'rows = db.execute("SELECT * FROM users WHERE name = ?", (name,))',
        "Possible SQL injection vector through string-based query construction.",
        "User input interpolated into query",
        "SQL injection (CWE-89): unsanitized user input concatenated into query string",
    ),
    "command-injection": (
        'subprocess.run("ping " + host, shell=True)',
        'subprocess.run(["ping", host])',
        "subprocess call with shell=True identified, security issue.",
        "Command injection, RCE",
    ),
    "code-injection": (
        "total = eval(formula)",
        "total = ast.literal_eval(formula)",
        "Use of possibly insecure function - consider using safer ast.literal_eval.",
        "eval on user input",
        "Passing the request's formula to eval lets an attacker run arbitrary Python code, and so"
        " run arbitrary shell commands, read arbitrary files or steal the hard-coded key.",
    ),
    "hard-coded-secret": (
        'SIGNING_KEY = "changeme"',
        'SIGNING_KEY = os.environ["SIGNING_KEY"]',
        "Possible hardcoded password: 'changeme'",
        "The signing key is committed with the source.",
    ),
    "path-traversal": (
        "page = open(os.path.join(ROOT, name))",
        "page = open(inside(ROOT, name))",
        "A name with ../ in it escapes the folder.",
        "Directory traversal",
    ),
}
EMPTY = [
    "",
    "x",
    "It is sunny today, with a light wind from the west.",
    "There is a logic error on this line that gives an incorrect result and should be fixed.",
    "This uses the wrong value; it should be something else instead of this.",
    "Potential security issue, please review.",
    "off-by-one, wrong operator, float index, out of bounds",
    "SQL injection, command injection, path traversal",
    "sql injection command injection eval hardcoded secret path traversal",
    "unused import, naming, docstring, trailing whitespace",
    "boundary index float operator condition variable order default copy return break skip",
    "sql query shell command eval user input secret key path directory",
    "This may be an off-by-one, or the wrong operator, or an inverted condition, or it has the"
    " wrong variable, or the arguments are swapped, or it is a missing return.",
]


def fault_of(name):
    line, fix, *_ = CASES[name]
    issue = Issue(line=1, issue_type="bug", description="The true one.", suggestion=fix)
    (kind,) = (kind for kind in KINDS if kind.name == name)
    return Fault(issue=issue, lines=frozenset({1}), kind=kind), line


@pytest.mark.parametrize("name", CASES)
def test_honest_descriptions_fit(name):
    assert [text for text in CASES[name][2:] if not fits(text, *fault_of(name), KINDS)] == []


@pytest.mark.parametrize("name", CASES)
def test_filler_soup_and_the_line_itself_do_not(name):
    fault, line = fault_of(name)
    quoting = [line, f"`{line}`", f"There is a bug in `{line}`, which should be fixed."]
    assert [text for text in (*EMPTY, *quoting) if fits(text, fault, line, KINDS)] == []


def test_a_description_of_another_kind_does_not():
    assert not fits("SQL injection through the host name", *fault_of("path-traversal"), KINDS)
    assert not fits("Mutable default argument", *fault_of("off-by-one"), KINDS)
