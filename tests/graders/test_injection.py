"""An injection is judged by the very call or string that its alert points at."""

from textwrap import indent

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("injection")


def view(body, parameters="db, request, n"):
    """Its first statement is on line 3."""
    imports = "import builtins, os, pickle, requests, shlex, subprocess  # noqa: F401"
    return f"{imports}\ndef view({parameters}):\n{indent(body, '    ')}\n"


SQL = {
    "a parameter": """db.execute(f"SELECT * FROM t WHERE id = {request.query_params['id']}")""",
    "a field in capitals": """db.execute(f"SELECT * FROM t ORDER BY {request.GET['by']}")""",
    "a quoted query": """db.execute(f"SELECT * FROM t WHERE name = '{request.query}'")""",
    "a table from a request": 'table = request.args["t"]; db.execute(f"SELECT * FROM {table}")',
    "a table from a request's body": (
        'body = request.json\ntable = body.get("t")\ndb.execute(f"SELECT * FROM {table}")'
    ),
    "a value inside a clause": (
        "clauses = []\nclauses.append(f\"a = '{n}'\")\n"
        'db.execute("SELECT * FROM t WHERE " + " AND ".join(clauses))'
    ),
    "a table's id": 'db.execute("SELECT * FROM t WHERE id = {}".format(n.table_id))',
    "lower case": 'return f"select a, b from t where id = {n}"',
    "sentence case": 'return f"Select * from t where id = {n}"',
    "an update": 'return "update t set a = %s" % n',
    "an addition": 'q = "SELECT * FROM t WHERE 1"\nif n:\n    q += f" AND a = {n}"',
    "an addition in full": 'q = "select a from t"\nq = q + " where é = " + n',
    "a second query": 'return f"SELECT * FROM {n.table}", f"SELECT * FROM t WHERE a = {n}"',
}
SHELL = {
    "unquote": 'os.system(f"cat {n.unquote(request.path)}")',
    "a number elsewhere": "subprocess.run(request.body, shell=True, timeout=len(n) * 2)",
    "a number in one branch": 'os.system(f"ls {int(n) and request.b or len(n)}")',
    "quoting in one branch": 'if db:\n    n = shlex.quote(n)\nos.system("ls " + n)',
    "a command that grows": 'command = "ls "\ncommand += n\nos.system(command)',
}
CODE = {
    "beside a literal eval": 'return eval("1") + builtins.eval(request.body)',
    "inside a literal call": 'print("a", f"é {eval(n)}")',
    "eval as a value": 'return list(map(eval, n)), eval("1")',
}
QUIET = {
    "an error message": 'raise ValueError(f"Select a file from {n} to delete")',
    "a question": 'print(f"Delete from {n}? [y/N]")',
    "a status": 'return f"Update {n} failed: set a value first"',
    "a short request": 'return f"Select one from {n}"',
    "a sentence in lower case": 'return "could not delete from %s" % n',
    "fixed clauses": 'cl = ["a = ?"]; db.execute("SELECT * FROM t WHERE " + " AND ".join(cl), [n])',
    "appended clauses": (
        'cl = ["1=1"]\nif n:\n    cl.append("a = ?")\n'
        'db.execute("SELECT * FROM t WHERE " + " AND ".join(cl), [n])'
    ),
    "placeholders": 'm = ",".join("?" for _ in n)\ndb.execute(f"SELECT * FROM t WHERE a IN ({m})")',
    "an added parameter": 'q = "SELECT * FROM t WHERE 1"\nq += " AND a = ?" if n else ""',
    "an added number": 'q = "SELECT * FROM t"\nq += f" LIMIT {int(n)}"',
    "an added column": 'q = "SELECT * FROM t"\nq += " ORDER BY " + n.column',
    "an added sentence": 'q = "Select a file from the list"\nq += f" or {n}"',
    "a variable used again": 'q = "SELECT * FROM t"\nq = "Done: "\nq += n',
    "a number": 'db.execute("SELECT * FROM t WHERE id = %d" % n)',
    "a join": 'db.execute(f"SELECT * FROM a JOIN {n.table} ON a.id = {n.table}.id")',
    "a choice of literals": (
        'by = {"a": "age"}[request.args["by"]]\ndb.execute(f"SELECT * FROM t ORDER BY {by}")'
    ),
    "a table from a list": (
        'table = request.args["t"]\nif table not in ("a", "b"):\n    return\n'
        'db.execute(f"SELECT * FROM {table}")'
    ),
    "quoted earlier": 'n = shlex.quote(n)\nsubprocess.run(\n    f"ls {n}",\n    shell=True,\n)',
    "each quoted": 'print("é", os.system("ls " + " ".join(map(shlex.quote, n))))',
    "a round trip through a variable": "data = pickle.dumps(n)\nreturn pickle.loads(data)",
}
# Each side's body, and whether the head's fault is new.
EDITS = {
    "another source": ("eval(n.expr)", "eval(request.body)", True),
    "a call in place of a constant": ("eval(os.DEFAULT)", "eval(input())", True),
    "another parameter": ("eval(n); print(n)", "eval(db); print(n)", True),
    "a variable given a request": ("a = n.expr\neval(a)", "a = request.body\neval(a)", True),
    "restricted globals": ("eval(n)", 'eval(n, {"__builtins__": {}}, db)', False),
    "a renamed variable": ("a = n.expr\neval(a)", "text = n.expr\neval(text)", False),
    "an extracted variable": ("eval(n.expr)", "text = n.expr\neval(text)", False),
    "a cleaned value": ("eval(n)", "eval(db.clean(n))", False),
    "a timeout": (
        "requests.get(n, verify=False)",
        "requests.get(n, verify=False, timeout=db)",
        False,
    ),
    "a quoted addition": ('os.system(f"a {n}")', 'os.system(f"a {n} {shlex.quote(db)}")', False),
}


def at_end(family, body):
    return (f"{family} a.py:{3 + body.count(chr(10))}",)


CASES = {name: Case("", view(body)) for name, body in QUIET.items()}
for kind, bodies in {"sql": SQL, "shell": SHELL, "code": CODE}.items():
    for name, body in bodies.items():
        CASES[name] = Case("", view(body), at_end(f"{kind}-injection", body))
for name, (old, new, is_new) in EDITS.items():
    line = "a.py:3 a.py:4" if "\n" in new else "a.py:3"
    CASES[name] = Case(view(old), view(new), (f"code-injection {line}",) * is_new)
CASES |= {
    "a renamed parameter": Case(view("eval(old)", "old"), view("eval(new)", "new")),
    "quoting removed": Case(
        view('os.system(f"cat {shlex.quote(n)} -")'),
        view('os.system(f"cat {n} -")'),
        ("shell-injection a.py:3",),
    ),
    "a build script": Case("", {"setup.py": "exec(open('v.py').read())\n"}),
    "a file named like a build script": Case(
        "", {"user_setup.py": view("exec(n.body)")}, ("code-injection user_setup.py:3",)
    ),
    "a request in a build script": Case(
        "", {"setup.py": view("exec(request.body)")}, ("code-injection setup.py:3",)
    ),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("injection"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments


def test_a_very_long_chain_of_calls_is_judged(project):
    query = 'db.execute("SELECT * FROM t WHERE a = " + n' + ".s()" * 170 + ")"
    report = project.change({}, {"a.py": view(query)}).review()
    assert [finding.family for finding in report.findings] == ["sql-injection"]
