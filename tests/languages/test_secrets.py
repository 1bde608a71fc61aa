"""Secrets are found in any text file, and never repeated."""

import hashlib
from base64 import b64encode

import pytest

from nitless.change.leaks import leaks_in
from nitless.change.secrets import masked
from tests.graders.cases import Case, review_cases


def made_up(length, seed="a"):
    text = b64encode(hashlib.shake_256(seed.encode()).digest(2 * length)).decode()
    return "".join(filter(str.isalnum, text))[:length]


KEY, OTHER, TOKEN = made_up(24), made_up(24, "b"), f"ghp_{made_up(36, 'c')}"
BODY = made_up(64, "d")
PEM = (
    f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{made_up(64, 'e')}\n-----END RSA PRIVATE KEY-----\n"
)
SECRETS = [
    f'API_KEY = "{KEY}"',
    f'api_key: str = "{KEY}"',
    f'headers["Authorization"] = "Bearer {KEY}"',
    f'{{"clientSecret": "{KEY}"}}',
    f"const apiKey = `{KEY}`;",
    f"export DB_PASSWORD={KEY}",
    f"  aws_secret_access_key = {KEY}/+x # prod",
    f"postgres://app:{KEY}@db.acme.io/shop",
    f'SECRET_KEY = "{hashlib.sha256(b"").hexdigest()}"',
    'password = "Wint3r&Storms!"',
    f"curl -u me:{TOKEN}",
    f"sk-proj-{made_up(60)}",
    f"xoxb-1029384756-{made_up(24)}",
    PEM,
    PEM.replace("\n", "\\n"),
]
HARMLESS = [
    'API_KEY = "your-api-key-here"',
    'API_KEY = "${API_KEY_2024_V2}"',
    'API_KEY = os.environ["API_KEY_V2"]',
    'TOKEN = "oauth2_access_token"',
    'password = "password123"',
    'secret = "projects/shop-42/secrets/db1"',
    f'cache_key = "{KEY}"',
    f'public_key = "{KEY}"',
    f'next_page_token = "{KEY}"',
    f'sha256 = "{hashlib.sha256(b"").hexdigest()}"',
    f'password = "$2b$12${KEY}"',
    f'"integrity": "sha512-{made_up(86)}=="',
    "AKIAIOSFODNN7EXAMPLE",
    f"ghp_{'x' * 36}",
    f"{KEY}AKIA{made_up(16).upper()}{KEY}",
    "sk-proj-settings-panel-with-a-long-class-name",
    f"postgres://app:{KEY}@localhost/shop",
    'HEADER = "-----BEGIN RSA PRIVATE KEY-----"',
]


@pytest.mark.parametrize("text", SECRETS, ids=range(len(SECRETS)))
def test_what_is_found_is_also_masked(text):
    leak, *_ = leaks_in(text)
    hidden = masked(text)
    assert leak.value[-12:] not in hidden
    assert hidden.count("\n") == text.count("\n")


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_looks_like_a_secret_is_not(text):
    assert list(leaks_in(text)) == []


CASES = {
    "by another name": Case("", f'API_KEY = "{KEY}"\n', ("leaked-secret a.py:1",)),
    "seen by ruff too": Case("", f'TOKEN = "{TOKEN}"\n', ("hardcoded-secret a.py:1",)),
    "in a broken file": Case(
        "", f'API_KEY = "{KEY}"\ndef\n', ("leaked-secret a.py:1", "syntax-error a.py:2")
    ),
    "a variable": Case({}, {"a.go": "token := k8Jd02mQz7Lw4TnB\n"}),
    "moved": Case(
        {"a.env": "TOKEN=q7Zk2Lm9Xw4Rt8Bv\n"}, {"a.env": "\n", "b.yml": "token: q7Zk2Lm9Xw4Rt8Bv\n"}
    ),
    "replaced": Case(
        {"a.env": f"TOKEN={OTHER}\n"}, {"a.env": f"TOKEN={KEY}\n"}, ("leaked-secret a.env:1",)
    ),
    "a private key": Case({}, {"id": PEM}, ("leaked-token id:3",)),
    "examples": Case({}, dict.fromkeys([".env.example", "a.md", "tests/a.yml"], f"TOKEN={KEY}\n")),
    "a real token in a manual": Case({}, {"a.md": f"Use {TOKEN}.\n"}, ("leaked-token a.md:1",)),
    "a lock file": Case({}, {"a.lock": f'token = "{KEY}"\n'}),
    "allowed": Case(
        {},
        {"a.yml": f"token: {KEY} # gitleaks:allow\n", "a.py": f'API_KEY = "{KEY}"  # noqa: S105\n'},
    ),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("secrets"), CASES)


@pytest.mark.xdist_group("secret-cases")
@pytest.mark.parametrize("name", CASES)
def test_case(comments, name):
    assert comments[name] == CASES[name].comments


def test_no_report_or_fingerprint_tells_anything_of_a_secret(project, tools):
    def files(key):
        return {"a.sh": f'#!/bin/bash\nAPI_KEY="{key}"; cd /srv\nls\n', "id": PEM, "a.md": TOKEN}

    project.change({}, files(KEY))
    for form in ("text", "json", "markdown", "sarif"):
        done = project.nitless("review", "--format", form)
        assert "a.sh" in done.stdout
        assert not [each for each in (KEY, BODY, TOKEN) if each[-10:] in done.stdout + done.stderr]
    first = [finding.fingerprint for finding in project.review().standing]
    project.commit(files(OTHER))
    assert [finding.fingerprint for finding in project.review().standing] == first
    assert len(first) == 4


def test_no_piece_or_repeat_of_a_secret_is_shown(project, tools):
    script = f'#!/bin/bash\nPASSWORD="Xk9Q$mqz7lw4tnb"\nAPI_KEY={KEY}\ncd /srv/{KEY}\nls\n'
    shown = project.change({}, {"a.sh": script}).nitless("review").stdout
    assert ("never set" in shown, "`cd` fails" in shown) == (True, True)
    assert not [each for each in (KEY, "mqz7lw4tnb") if each in shown]


def test_no_analyzer_of_python_repeats_a_secret(project):
    code = f'API_KEY = "{KEY}"\nprint("{KEY}".nope)\nprint(input() is "{KEY}")\n'
    findings = project.change({}, {"a.py": code}).json()["findings"]
    assert (len(findings), KEY in str(findings)) == (3, False)
