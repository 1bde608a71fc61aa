"""What is masked, what is left alone, and what that costs."""

import subprocess
import sys

import pytest

from nitless.change.secrets import MASK, is_secret_file, masked
from tests.change.fake_secrets import SECRETS

ORDINARY = [
    "password = request.form['password']",
    "token = self.next_token()",
    'token = os.environ["GITHUB_TOKEN"]',
    "def login(user: str, password: str = None) -> Token:",
    'headers = {"Authorization": f"Bearer {token}"}',
    'url = f"postgres://{user}:{password}@{host}/db"',
    "password: ${{ secrets.PASSWORD }}",
    "API_TOKEN=$API_TOKEN",
    "max_tokens = 100000",
    'SALT = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"',
    "token = tokens[0]",
    "connect(user, password=password2)",
    'if token == "(":',
    'token_type = "identifier"',
    "hf_raise_for_status(response)",
    "process.env.npm_package_version_string",
    '<div class="sk-folding-cube-container">',
    'import Form from "src/api/v2/components/Checkout/PaymentForm";',
    "func TestParseHttp2HeadersWithContinuationFrames(t *testing.T) {",
    "uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8",
    "see https://example.invalid:8080/a@b",
]
# The start of a match for each pattern, which is then never completed.
BAIT = [
    *("a", "aB", " ", "sk-", "://", "://a:", "Bearer ", "TOKEN", "A_", "token=", "token='"),
    *("token = a", "secret: 1aaaaaa .", "PRIVATE KEY-----", "a/B1/", "a+", "<token>", "hf_a_"),
]


@pytest.mark.parametrize(("text", "secret"), SECRETS.values(), ids=SECRETS)
def test_a_secret_is_masked_and_every_line_keeps_its_number(text, secret):
    hidden = masked(f"before\n{text}\nafter\n")
    assert MASK in hidden
    assert [part for part in secret.split() if part[:8] in hidden or part[-8:] in hidden] == []
    assert hidden.split("\n").index("after") == text.count("\n") + 2


@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_code_is_left_alone(line):
    assert masked(f"{line}\n") == f"{line}\n"


def test_masking_twice_changes_nothing_more():
    once = masked("\n".join(text for text, _ in SECRETS.values()))
    assert masked(once) == once


def test_files_of_secrets_are_known_by_name_and_their_examples_are_not():
    secret = [".env", "api/.env.production", "deploy/id_rsa", "tls/site.key", ".aws/credentials"]
    others = [".env.example", "environment.py", "id_rsa.pub", "credentials.py"]
    assert list(filter(is_secret_file, secret + others)) == secret


def test_long_hostile_lines_cost_linear_work():
    """Quadratic work on one such line would take hours. The limit on CPU only ends that wait."""
    program = f"""if True:
        import resource
        from nitless.change.secrets import masked
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        for bait in {BAIT!r}:
            masked(bait * (200_000 // len(bait)) + "$")
    """
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
