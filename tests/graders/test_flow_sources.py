"""Each framework's ways of handing over request data, and the helpers that it passes through."""

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("flow-sources")

FLASK = "from flask import Flask, abort, request, views  # noqa: F401\napp = Flask(__name__)\n"
DJANGO = "from django import forms, http, views  # noqa: F401\n"
FASTAPI = """\
import enum, typing, uuid, fastapi, pydantic  # noqa: F401
app = fastapi.FastAPI()
class Kind(str, enum.Enum):
    A = "a"
class Item(pydantic.BaseModel):
    name: str
    count: int
    kind: Kind
"""


def flask(used, route="/", parameters="", helpers=""):
    return f'{FLASK}{helpers}\n@app.route("{route}")\ndef view({parameters}):\n    {used}\n'


def django(route, function="path"):
    return {
        "a.py": f"{DJANGO}def view(request, name):\n    open(name)\n",
        "urls.py": "from django import urls\nfrom . import a\n"
        f'urlpatterns = [urls.{function}(r"{route}", a.view)]\n',
    }


def django_class(used, parameters=""):
    method = f"    def get(self, request{parameters}):\n        {used}\n"
    return f"{DJANGO}class Page(views.View):\n{method}"


def fastapi(parameter, used="x", route="/"):
    return (
        f'{FASTAPI}@app.post("{route}")\nasync def view({parameter}):\n    open(f"a/{{{used}}}")\n'
    )


def helped(helpers, used):
    return flask(f'x = request.args["x"]\n    {used}', helpers=helpers)


FORM = f"""{DJANGO}class Export(forms.Form):
    name = forms.CharField()
    kind = forms.ChoiceField()
def view(request):
    form = Export(request.POST)
    if form.is_valid():
        open(form.cleaned_data["%s"])
"""
STORE = """\
class Store:
    def __init__(self, name, mode):
        self.name, self.mode = name, mode
    def load(self):
        return open(self.name, self.mode)
"""
PAIR = 'def pair(v):\n    return "a", v'
REACHED = {
    "a form": flask('open(request.form.get("a"))'),
    "JSON": flask('open(request.get_json()["a"]["b"])'),
    "a header": flask('open(request.headers["a"])'),
    "an upload's name": flask('f = request.files["a"]\n    f.save("up/" + f.filename)'),
    "the request under another name": "import flask as f\ndef v():\n    open(f.request.data)\n",
    "a path converter": flask("open(a)", "/<path:a>", "a"),
    "no converter": flask("open(a)", "/<int:n>/<a>", "n, a"),
    "a method view": f"{FLASK}class V(views.MethodView):\n    def get(self, a):\n        open(a)\n",
    "Django's query": 'def view(request):\n    open(request.GET["a"])\n',
    "Django's body": f"{DJANGO}def view(request):\n    open(request.body.decode())\n",
    "Django's URL": django("f/<path:name>"),
    "a loose pattern": django("^f/(?P<name>.+)$", "re_path"),
    "no known URL": f"{DJANGO}def v(request, a):\n    return http.FileResponse(open(a))\n",
    "a class's request": django_class('open(self.request.POST["a"])'),
    "a class's parameter": django_class("open(name)", ", name"),
    "a class's keywords": django_class('open(self.kwargs["name"])'),
    "a form's text": FORM % "name",
    "a string": fastapi("x: str"),
    "no annotation": fastapi("x", route="/{x}"),
    "an optional string": fastapi("x: typing.Annotated[str | None, fastapi.Query()] = None"),
    "a model's string": fastapi("x: Item", "x.name"),
    "a model named request": fastapi("request: Item", "request.name"),
    "FastAPI's upload": fastapi("x: fastapi.UploadFile", "x.filename"),
    "Starlette's request": fastapi("r: fastapi.Request", "(await r.json())['a']"),
    "a helper's sink": helped("def load(mode, name):\n    open(name, mode)", 'load("r", name=x)'),
    "a helper's result": helped('def full(n):\n    return "a/" + n', "open(full(x))"),
    "a helper's source": flask("open(name())", helpers="def name():\n    return request.data"),
    "a request passed on": flask("load(request)", helpers="def load(r):\n    open(r.data)"),
    "two helpers": helped("def a(n):\n    b(n)\ndef b(*n):\n    open(n[0])", "a(x)"),
    "recursion": helped("def a(n):\n    if n:\n        a(n[1:])\n    open(n)", "a(x)"),
    "one of a pair": helped(PAIR, "open(pair(x)[1])"),
    "an object": helped(STORE, 'Store(x, "r").load()'),
    "a check of the extension": helped(
        'def allowed_file(n):\n    return n.split(".")[-1] in ("a", "b")',
        "if allowed_file(x):\n        open(x)",
    ),
    "a check that checks nothing": helped(
        "def validate(n):\n    return n", "validate(x)\n    open(x)"
    ),
    "a module's helper": {
        "a.py": helped("from {pkg} import files", "files.load(x)"),
        "files.py": "def load(name):\n    return open(name)\n",
    },
    "a module's object": {
        "a.py": helped("from .files import disk", "disk.load(x)"),
        "files.py": "class Disk:\n    def load(self, n):\n        open(n)\ndisk = Disk()\n",
    },
    "a module's source": {
        "a.py": flask('open(read("a"))', helpers="from .web import read"),
        "web.py": "from flask import request\ndef read(key):\n    return request.args[key]\n",
    },
}
QUIET = {
    "an int converter": flask("open(str(a))", "/<int:a>", "a"),
    "a UUID converter": flask("open(str(a))", "/<uuid:a>", "a"),
    "a decorator's parameter": flask("open(user)", "/<a>", "user, a"),
    "the request's method": flask("open(request.method)"),
    "another kind of request": "def send(request):\n    open(request.body)\n",
    "a mock": "import flask, mock  # noqa\n@mock.patch('a.b')\ndef run(a):\n    open(a)\n",
    "Django's int": django("f/<int:name>"),
    "Django's slug": django("f/<slug:name>"),
    "a strict pattern": django(r"^f/(?P<name>\w+)$", "re_path"),
    "a helper that takes the request": f"{DJANGO}def log(request, name):\n    open(name)\n",
    "Django's upload": f'{DJANGO}def view(request):\n    open(request.FILES["a"].name)\n',
    "the user": f"{DJANGO}def view(request):\n    open(request.user.folder)\n",
    "a primary key": django_class('open(pk + self.kwargs["pk"])', ", pk"),
    "a form's choice": FORM % "kind",
    "an int": fastapi("x: int"),
    "a UUID": fastapi("x: uuid.UUID | None"),
    "an enum": fastapi("x: Kind", "x.value"),
    "a literal": fastapi('x: typing.Literal["a"]'),
    "a pattern": fastapi('x: str = fastapi.Query(pattern="^[a-z]+$")'),
    "a dependency": fastapi("x: typing.Annotated[str, fastapi.Depends(str)]"),
    "a model's int and enum": fastapi("x: Item", "x.count, x.kind"),
    "an int in SQL": f'{FASTAPI}@app.get("/")\ndef v(n: int):\n'
    '    app.db.execute(f"SELECT a FROM t WHERE b = {n}")\n',
    "another parameter": helped("def load(mode, name):\n    open(name, mode)", 'load(x, "a")'),
    "a helper that cleans": helped("def n(v):\n    return str(int(v))", "open(n(x))"),
    "the other of a pair": helped(PAIR, "open(pair(x)[0])"),
    "another attribute": helped(STORE, 'Store("a", x).load()'),
    "a helper that aborts": helped(
        "def need(v):\n    if not v.isalnum():\n        abort(400)", "need(x)\n    open(x)"
    ),
    "a helper that answers": helped(
        'def known(v):\n    return v in ("a", "b")', "if known(x):\n        open(x)"
    ),
    "a helper that never returns": helped(
        "def fail():\n    raise ValueError", "if not x.isalnum():\n        fail()\n    open(x)"
    ),
    "a test": {"test_a.py": flask("open(request.data)")},
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    cases = {name: Case("", head) for name, head in (REACHED | QUIET).items()}
    return review_cases(tmp_path_factory.mktemp("sources"), cases)


@pytest.mark.parametrize("name", REACHED)
def test_one_comment(comments, name):
    assert [comment.split()[0] for comment in comments[name]] == ["path-traversal"]


@pytest.mark.parametrize("name", QUIET)
def test_no_comment(comments, name):
    assert comments[name] == ()
