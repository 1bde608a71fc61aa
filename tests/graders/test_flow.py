"""What request data does between its source and a sink. None of this code is ever run."""

from textwrap import indent

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("flow")

HEADER = """\
import base64, html, httpx, jinja2, json, os, pickle, re, requests, shlex, shutil  # noqa: F401
import sqlalchemy, subprocess, urllib.request, uuid, yaml  # noqa: F401
from pathlib import Path  # noqa: F401
from urllib.parse import quote, urljoin, urlparse  # noqa: F401
from flask import abort, render_template_string, request, send_file  # noqa: F401
from markupsafe import Markup  # noqa: F401
from werkzeug.utils import secure_filename  # noqa: F401
ROOT, NAMES = "/srv", {"a": "b"}
API = "https://api.example.com"
def view(db, other):
    x = request.args["x"]
"""
SOURCE = f"a.py:{HEADER.count(chr(10))}"
SQL_OF_X = "db.execute(f\"SELECT a FROM t WHERE b = '{x}'\")"

REACHED = {
    "sql-injection": [
        SQL_OF_X,
        "db.execute(x)",
        'db.cursor().executemany("CALL p(%s)" % x, [])',
        'other.objects.raw("SELECT a FROM t WHERE b = {b}".format(b=x))',
        'other.filter(sqlalchemy.text("b = " + x))',
        'other.extra(where=[f"b = {x}"])',
        'q = "SELECT a FROM t WHERE 1"\nif x:\n    q += f" AND b = {x}"\ndb.execute(q)',
        'w = []\nw.append(f"b = {x}")\ndb.execute("SELECT a FROM t WHERE " + " AND ".join(w))',
        f"x = html.escape(x)\n{SQL_OF_X}",
        """db.execute("CALL p " + x.replace("'", "''"))""",
        f"other.validate(x)\n{SQL_OF_X}",
        f"if other.search(x):\n    {SQL_OF_X}",
        "d = json.loads(x)\nfor k in d:\n    if k in NAMES:\n        db.execute(k + d[k])",
        "for k, v in json.loads(x).items():\n    if k in NAMES:\n        db.execute(k + v)",
    ],
    "shell-injection": [
        'os.system("ls " + x)',
        'other.add_task(os.system, "ls " + x)',
        "other.run_in_executor(None, os.popen, x)",
        'subprocess.run(f"ls {x}", shell=True)',
        'subprocess.run(["bash", "-c", f"ls {x}"])',
        'y = shlex.quote(x) if other else x\nos.popen(f"ls {y}")',
    ],
    "code-injection": ["eval(x.strip())", 'exec(compile(x, "a", "exec"))'],
    "unsafe-deserialisation": ["pickle.loads(base64.b64decode(x))"],
    "unsafe-yaml": ["yaml.load(x, Loader=yaml.Loader)", "yaml.unsafe_load(x)"],
    "template-injection": [
        'render_template_string(f"Hi {x}")',
        "render_template_string(html.escape(x))",
        "jinja2.Template(x)",
        "env = jinja2.Environment()\nenv.from_string(x)",
    ],
    "unescaped-html": ['Markup(f"<b>{x}</b>")', 'Markup("<b>%s</b>" % shlex.quote(x))'],
    "request-forgery": [
        "requests.get(x)",
        'requests.request("GET", url=f"https://{x}/status")',
        'requests.post(f"https://{x}.example.com/")',
        "requests.get(API + x)",
        "requests.get(urljoin(API, x))",
        "urllib.request.urlopen(urllib.request.Request(x))",
        "with httpx.Client() as client:\n    client.get(x)",
        'if x.startswith("https://"):\n    requests.get(x)',
        "if x.startswith(API):\n    requests.get(x)",
        'if urlparse(x).scheme == "https":\n    requests.get(x)',
    ],
    "path-traversal": [
        "open(os.path.join(ROOT, x))",
        "(Path(ROOT) / x).read_text()",
        "Path(ROOT, x).open()",
        'send_file(f"{ROOT}/{x}")',
        'shutil.copy("a", x)',
        "os.remove(quote(x))",
        'open(os.path.join(ROOT, *x.split("/")))',
        'open(["a", x][-1])',
        'request.files["f"].save(os.path.join(ROOT, x))',
        # Containers, branches and loops.
        'd = {"a": x, "b": "c"}\nopen(d["a"])',
        "d = {}\nd[other] = x\nfor v in d.values():\n    open(v)",
        'a, _ = x, "b"\nopen(a)',
        'for part in x.split(","):\n    open(part)',
        'open(json.loads(x)["name"])',
        "[open(each) for each in [x]]",
        'y = "a"\nfor _ in other:\n    open(y)\n    y = x',
        'try:\n    y = x\n    other()\n    y = "a"\nexcept OSError:\n    open(y)',
        "def lines():\n    return open(x)\nreturn lines",
        'match x:\n    case "a":\n        pass\n    case y:\n        open(y)',
        # Checks that prove too little.
        "if x not in NAMES:\n    print(x)\nopen(x)",
        "if x.isalnum() or other:\n    open(x)",
        "if not x:\n    abort(400)\nopen(x)",
        'if request.args["y"].isdigit():\n    open(x)',
        'if x.rsplit(".")[1] in NAMES:\n    open(x)',
        'if re.match(r"\\w+", x):\n    open(x)',
        'if re.fullmatch(r".+\\.txt", x):\n    open(x)',
        'if re.fullmatch(r"[\\w./]+", x):\n    open(x)',
        "p = os.path.join(ROOT, x)\nif p.startswith(ROOT):\n    open(p)",
        "try:\n    int(x)\nexcept ValueError:\n    open(x)",
        "open(x)\nif x not in NAMES:\n    abort(400)",
    ],
}
QUIET = [
    'db.execute("SELECT a FROM t WHERE b = ?", [x])',
    'db.execute(sqlalchemy.text("SELECT a FROM t WHERE b = :b"), {"b": x})',
    "db.execute(other.select().where(other.b == x))",
    'q, p = "SELECT a FROM t WHERE 1", []\nq += " AND b = ?"\np.append(x)\ndb.execute(q, p)',
    'd = {"a": x}\nd["b"] = x\ndb.execute("CALL p " + ", ".join(d), list(d.values()))',
    'db.execute("CALL p(%d)" % x)',
    """db.execute("CALL p('%s')" % x.replace("'", "''"))""",
    "other.schema.execute(x)",
    "for k, v in json.loads(x).items():\n    if k in NAMES:\n        db.execute(k, [v])",
    'd = json.loads(x)\nif set(d) - set(NAMES):\n    abort(400)\ndb.execute(",".join(d.keys()))',
    'xs = x.split()\nif set(xs) <= set(NAMES):\n    db.execute(",".join(xs))',
    "while True:\n    x = x[1:]\n    if x.isdigit():\n        break\ndb.execute(x)",
    f"x = int(x)\n{SQL_OF_X}",
    f"if x not in NAMES:\n    abort(400)\n{SQL_OF_X}",
    f"if not x.isdigit():\n    return None\n{SQL_OF_X}",
    'subprocess.run(["ls", x])',
    'os.system(f"ls {shlex.quote(x)}")',
    'if re.fullmatch(r"[\\w.-]+", x):\n    os.system(f"ls {x}")',
    "yaml.safe_load(x)",
    "yaml.load(x, Loader=yaml.SafeLoader)",
    'render_template_string("Hi {{ x }}", x=x)',
    'Markup("<b>{}</b>").format(x)',
    'Markup(f"<b>{html.escape(x)}</b>")',
    'requests.get(f"{API}/users/{x}")',
    'requests.get("https://example.com/?q=%s" % x)',
    "requests.get(other.base + x)",
    'requests.get(API, params={"q": x})',
    "httpx.Client(transport=other).get(x)",
    "NAMES.get(x)",
    "u = urlparse(x)\nif u.hostname not in NAMES:\n    abort(400)\nrequests.get(x)",
    'if x.startswith("https://example.com/"):\n    requests.get(x)',
    "if not other.is_safe_url(x):\n    abort(400)\nrequests.get(x)",
    "open(os.path.join(ROOT, secure_filename(x)))",
    "open(os.path.join(ROOT, os.path.basename(x)))",
    "open(Path(ROOT) / Path(x).name)",
    'open(re.sub(r"[^a-z]", "", x))',
    'open("".join(c for c in x if c.isalnum()))',
    "open(str(uuid.UUID(x)))",
    'open(ROOT + str(request.args.get("n", type=int)), x)',
    'open(ROOT + x.split("/")[-1])',
    'open("a." + x.rsplit(".", 1)[1])',
    "p = Path(ROOT, x)\nif p.parent == Path(ROOT):\n    p.unlink()",
    "Markup(x).striptags()",
    "open(NAMES[x])",
    'open(NAMES.get(x, "a"))',
    "open(other.objects.get(name=x).path)",
    'open("a", "w").write(x)',
    'print(x)\nx = "a"\nopen(x)',
    'd = {"a": x, "b": "c"}\nopen(d["b"])',
    '_, b = x, "b"\nopen(b)',
    'if x not in NAMES:\n    x = "a"\nopen(x)',
    'open(x if x in NAMES else "a")',
    'if x == "a" or x == "b":\n    open(x)',
    "if x and not x.isalnum():\n    raise ValueError\nopen(x)",
    "assert x.isidentifier()\nopen(x)",
    'found = re.match(r"^\\w+$", x)\nif found is None:\n    return\nopen(x)',
    'if re.search(r"[^\\w]", x):\n    return\nopen(x)',
    'if request.args["y"].isdigit():\n    open(request.args["y"], x)',
    'if ".." in x or x.startswith("/"):\n    abort(400)\nopen(x)',
    "p = os.path.realpath(os.path.join(ROOT, x))\nif p.startswith(ROOT):\n    open(p)",
    "p = os.path.abspath(x)\nif os.path.commonpath([p, ROOT]) != ROOT:\n    abort(400)\nopen(p)",
    "p = (Path(ROOT) / x).resolve()\nif p.is_relative_to(ROOT):\n    p.read_text()",
    "p = Path(x).resolve()\np.relative_to(ROOT)\np.unlink()",
    "p = Path(x).resolve()\nif Path(ROOT) in p.parents:\n    p.unlink()",
    "try:\n    int(x)\nexcept ValueError:\n    abort(400)\nopen(x)",
    'xs = x.split()\nfor y in xs:\n    if y not in NAMES:\n        abort(400)\nopen("-".join(xs))',
    'xs = x.split()\nif all(y.isalpha() for y in xs):\n    open("-".join(xs))',
    "for y in x.split():\n    if y not in NAMES:\n        continue\n    open(y)",
    'match x:\n    case "a" | "b":\n        open(x)',
    "other.validate_name(x)\nopen(x)",
]
FAMILY_OF = {body: family for family, bodies in REACHED.items() for body in bodies}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    cases = {body: Case("", f"{HEADER}{indent(body, '    ')}\n") for body in (*FAMILY_OF, *QUIET)}
    return review_cases(tmp_path_factory.mktemp("flow"), cases)


@pytest.mark.parametrize("body", FAMILY_OF)
def test_one_comment_shows_the_source(comments, body):
    found = [comment.split() for comment in comments[body]]
    assert [(words[0], words[2:3]) for words in found] == [(FAMILY_OF[body], [SOURCE])]


@pytest.mark.parametrize("body", QUIET)
def test_no_comment(comments, body):
    assert comments[body] == ()
