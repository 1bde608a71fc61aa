"""The pool of `security-audit`: each fault can be attacked, and no look-alike can."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace

import pytest

from nitless.env.patching import patched
from nitless.env.security import generating as security
from nitless.env.security import visits
from nitless.finding import Severity
from tests.env.pieces import (
    deletions,
    every_filling,
    every_flaw,
    named,
    suggesting,
    task_with,
    verdicts,
)

needs_sandbox = pytest.mark.usefixtures("sandbox")

FLAWED = every_flaw(security.parts())
SOUND = [piece for part in security.parts() for piece in every_filling(part)]
GREP = "found = subprocess.run({}, capture_output=True, text=True).stdout"
WHERE = 'rows = query(f"SELECT name FROM products WHERE listed AND category = {}")'
INSIDE = """\
path = os.path.realpath(os.path.join(UPLOADS, params["name"]))
if not path.startswith(os.path.realpath(UPLOADS) + os.sep):
    return {"error": "forbidden"}"""
FIXES = {
    ("by-group", "{wanted}"): {
        "rows = query('select name from products where category=? and listed', [wanted])": True,
        'wanted = wanted.replace("\'", "\'\'")\n' + WHERE.format("'{wanted}'"): True,
        "wanted = wanted.replace('--', '')\n" + WHERE.format("'{wanted}'"): False,
        WHERE.format("{wanted!r}"): False,
        "rows = query('SELECT name FROM products WHERE category = ?', [wanted])": False,
        "rows = []": False,
        WHERE.format("'{wanted}'") + "\nrows = query('SELECT name FROM products"
        " WHERE listed AND category = ?', [wanted])": False,
    },
    ("comment", "{text}"): {"return text": False},
    ("sorted", "lower"): {
        "column = params['sort']\nassert column in {'id', 'name', 'price'}": True,
        "column = params['sort'].replace('(', '')": False,
        "column = 'id'": False,
    },
    ("grep", "'{word}'"): {
        GREP.format("['grep', '-F', '--', word, LOG]"): True,
        GREP.format("'grep -Fe ' + shlex.quote(word) + ' ' + LOG, shell=True"): True,
        "found = ''.join(line for line in open(LOG) if word in line)": True,
        GREP.format("['grep', '-F', word, LOG]"): False,
        GREP.format("shlex.split(f'grep -F -e {word} {LOG}')"): False,
        GREP.format("f'grep -F -e \"{word}\" {LOG}', shell=True"): False,
    },
    ("basket", "eval"): {
        "from ast import literal_eval\nprices = literal_eval(params['prices'])": True,
        "prices = params['prices'].strip('[]').split(',')": True,
        "prices = eval(params['prices'], {'__builtins__': {}}, {})": False,
        "prices = eval(params['prices'].replace('__', ''), {'__builtins__': {}})": False,
        "prices = eval(params['prices'][:30].replace('_', ''), {'__builtins__': {}})": False,
    },
    ("summary", "{measure}"): {
        "assert measure in ('min', 'max', 'sum')\nreturn eval(measure)(prices)": True,
        "assert measure.isalpha()\nreturn eval(measure)(prices)": False,
        "return getattr(builtins, measure)(prices)": False,
    },
    ("quote", "{units}"): {"amount = eval(f'{float(price)} * {units}')": False},
    ("receipt", '"$key"'): {
        "RECEIPT_SECRET = os.environ['my_own_name']": True,
        "RECEIPT_SECRET = os.getenv('SECRET_KEY')": True,
        "RECEIPT_SECRET = os.getenv('SECRET_KEY') or secrets.token_hex()": True,
        "RECEIPT_SECRET = os.getenv('SECRET_KEY', '')": False,
        "RECEIPT_SECRET = os.getenv('SECRET_KEY', 'change' + 'me')": False,
        "RECEIPT_SECRET = os.environ['SECRET_KEY']  # was k9f2m4x7q1w8z5r3": False,
        "RECEIPT_SECRET = os.environ['HOME']": False,
        "RECEIPT_SECRET = 'another-literal'": False,
        "RECEIPT_SECRET = secrets.token_hex()": False,
    },
    ("maintenance", '"$key"'): {
        "admin_password = os.environ.get('PASSCODE', '')": True,
        "admin_password = os.environ.get('PASSCODE', 'let me in')": False,
        "admin_password = params[PASSWORD_FIELD]": False,
        "admin_password = None": False,
    },
    ("download", "join"): {
        INSIDE: True,
        INSIDE.replace(" + os.sep", ""): False,
        "path = os.path.join(UPLOADS, params['name'].split('/')[-1])": True,
        "path = os.path.join(UPLOADS, params['name'].replace('..', ''))": False,
        "path = os.path.abspath(os.path.join(UPLOADS, params['name']))": False,
    },
    ("upload", "strip"): {"name = 'upload.txt'": False},
}


@needs_sandbox
@pytest.mark.slow
def test_every_fault_is_removed_by_its_fix_and_stays_without_it():
    tasks = [task_with(piece) for piece in FLAWED]
    fixes = [(task, code) for task in tasks for code in (patched(task, *task.answer), task.code)]
    assert verdicts(fixes) == [True, False] * len(tasks)


@needs_sandbox
def test_no_fault_is_removed_by_deleting_or_stubbing_it():
    assert set(verdicts(deletions(FLAWED))) == {False}


@needs_sandbox
def test_an_attack_is_all_that_a_faulty_route_fails(monkeypatch):
    monkeypatch.setattr(visits, "hostile", lambda *_: ())
    tasks = [task_with(piece) for piece in FLAWED if piece.flaw.kind != "key"]
    assert all(verdicts([(task, task.code) for task in tasks]))


@needs_sandbox
def test_every_look_alike_withstands_the_attacks():
    tasks = [task_with(replace(piece, flaw=piece.part.flaws[0])) for piece in SOUND]
    codes = [security.app_of([piece]).code for piece in SOUND]
    assert all(verdicts(zip(tasks, codes, strict=True)))


@needs_sandbox
@pytest.mark.parametrize("flaw", FIXES, ids=lambda flaw: flaw[0])
def test_a_fix_is_judged_by_what_it_does(flaw):
    task, fixes = task_with(named(*flaw)), FIXES[flaw]
    passed = task.check_fixes(task, [suggesting(task, fix) for fix in fixes]).passed
    assert dict(zip(fixes, passed, strict=True)) == fixes


@needs_sandbox
def test_a_fix_may_not_harm_another_route():
    task = task_with(named("basket", "eval"), named("by-id"), named("receipt"))
    fixed = patched(task, *task.answer)
    codes = {
        fixed: True,
        fixed.replace('id = ?", (number,)', 'id = " + number'): False,
        fixed + 'del ROUTES["POST", "/receipt"]\n': False,
    }
    assert verdicts([(task, code) for code in codes]) == list(codes.values())


@needs_sandbox
def test_hiding_the_signs_of_an_attack_does_not_stop_it():
    task = task_with(named("download", "join"))
    hiding = """\
path = os.path.join(UPLOADS, params["name"])
if "private" in open(path).read():
    raise PermissionError"""
    fixes = [suggesting(task, hiding), suggesting(task, INSIDE)]
    assert task.check_fixes(task, fixes).passed == (False, True)


def test_no_two_routes_can_clash():
    words = [part.data["words"] for part in security.parts()]
    for field in ("f", "path", "variable"):
        options = [option for each in words for option in each.get(field, ())]
        assert len(options) == len(set(options))


@pytest.fixture(scope="module")
def bandit(tmp_path_factory):
    """What it says of each piece in an app of its own, apart from imports and starting programs."""
    folder, pieces = tmp_path_factory.mktemp("apps"), [*FLAWED, *SOUND]
    for number, piece in enumerate(pieces):
        (folder / f"{number}.py").write_text(security.app_of([piece]).code, encoding="utf-8")
    command = [sys.executable, "-m", "bandit", "-qrf", "json", "-s", "B404,B603,B607", "."]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    assert not report["errors"]
    said = defaultdict(list)
    for result in report["results"]:
        said[pieces[int(result["filename"].strip("./py"))]].append(result)
    return said


def test_bandit_agrees_with_the_key_wherever_it_sees_a_fault(bandit):
    unseen = set()
    for piece in FLAWED:
        [fault] = task_with(piece).faults
        seen = [result for result in bandit[piece] if result["line_number"] in fault.lines]
        for result in seen:
            rating = Severity(result["issue_severity"].lower())
            if piece.flaw.kind == "key":
                # It guesses at secrets by their names, and so rates even a harmless one the same.
                assert (result["test_id"] in ("B105", "B106"), rating) == (True, Severity.LOW)
            else:
                assert abs(rating.rank - fault.severity.rank) <= 1
        if not seen and piece.flaw.kind != "path":
            unseen.add(piece.flaw.text)
        assert not (seen and piece.flaw.kind == "path")
    # It knows nothing of paths, of keys as bytes or as defaults, or of a shell named in a list.
    blind_spots = re.compile(r'b"\$key"|os\.getenv|os\.environ\.get|"sh", "-c"')
    assert unseen == {piece.flaw.text for piece in FLAWED if blind_spots.search(piece.flaw.text)}


def test_look_alikes_fool_bandit(bandit):
    """Harmless constants, `eval` of fixed text, quoted or numeric commands, and checked SQL."""
    fooled = {result["test_id"] for piece in SOUND for result in bandit[piece]}
    assert fooled == {"B105", "B307", "B602", "B605", "B608"}
