"""Finding what is surely a secret. `secrets.py` hides much more than this reports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN_FORMS = {
    "an AWS access key": r"A[KS]IA[A-Z0-9]{16}",
    "an Azure storage key": r"AccountKey=[A-Za-z0-9+/]{86}==",
    "a DigitalOcean token": r"do[opr]_v1_[0-9a-f]{64}",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36,251}|github_pat_\w{60,251}",
    "a GitLab token": r"glpat-[\w-]{20,200}",
    "a Google API key": r"AIza[\w-]{35}|GOCSPX-[\w-]{28}",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{34,40}",
    "a model provider's API key": r"sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]|[A-Za-z0-9]{32})"
    r"[\w-]{0,300}|gsk_[A-Za-z0-9]{52}",
    "an npm token": r"npm_[A-Za-z0-9]{36}",
    "a PyPI token": r"pypi-AgE[\w-]{50,1000}",
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "a Shopify token": r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}",
    "a Slack token": r"xox[abprs]-\d{8,14}-[A-Za-z0-9-]{16,200}",
    "a Slack webhook": r"hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/[A-Za-z0-9]{24}",
    "a Stripe key": r"sk_live_[A-Za-z0-9]{20,200}|rk_live_[A-Za-z0-9]{20,200}",
}
# With no group and no look-behind, `re` skips quickly to where one could begin.
_TOKEN = re.compile("|".join(_TOKEN_FORMS.values()), re.ASCII)
_EDGE = re.compile(r"[A-Za-z0-9]")
# Its first line of data, after any headers and however its line breaks are spelt.
_PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----(?:\\[nr]|[\s\"',+\\]|[\w-]{4,12}: [^\n\\]{1,80}+){1,80}+"
    r"(?P<value>(?:[A-Za-z0-9+/]{40,}+={0,2}(?:\\[nr]|[\s\"',\\]){0,80}+){1,200}+)"
)
_IN_ADDRESS = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/@\"']{8,200})@(?P<host>[\w.-]+)")
_NO_REAL_HOST = re.compile(r"[^.]*|127\..*|0\.0\.0\.0|(.*\.)?(example(\.\w+)?|test|invalid|local)")
_NAMED = re.compile(
    r"(?i:pass(?:word|wd|phrase)|secret(?:_key_base)?|token|key|pwd|_pass|authorization)"
    r"""(?P<gap>\\?["']?\]?(?:: ?(?:str|string|String|Final(?:\[str\])?))?[ \t]{0,40}"""
    r"""(?::=|=>|=|:)[ \t]{0,40})(?:b?\\?(?P<quote>["'`]))?(?:Bearer |Basic |[Tt]oken )?"""
    r"""(?P<value>[^\s"'`\\]{8,500}+)(?(quote)\\?(?P=quote)|(?=[ \t\r]*+(?:$|#|\\$)))""",
    re.MULTILINE,
)
_NAME_BEFORE = re.compile(r"[\w.-]*\Z")
_LONGEST_NAME = 60
_PASSWORD = re.compile(r"pass(word|wd|phrase)?\Z|pwd\Z")
_SECRET_NAME = re.compile(
    r"(?<!by)(pass(word|wd|phrase)?|pwd|secret(keybase)?|token|authorization"
    r"|(api|access|secret|private|signing|auth|encryption|master|license|subscription)key)\Z"
)
_HARMLESS_NAME = re.compile(
    r"public|publishable|hash|encrypted|page|next|continuation|cursor|csrf|xsrf|cancel|sync"
    r"|idempotency|example|sample|dummy|fake|mock|(?<!la)test|invalid"
)
_PLACEHOLDER = re.compile(
    r"(?i:example|change.?(me|this|it)|dummy|your|placeholder|redacted|sample|fake|replace|insert"
    r"|xxxx|abcdefg|123456789)|(.)\2{5}|\.\.\.|\*\*\*"
)
# A reference, a template, a path, a hash, or what is encrypted or meant to be public.
_NOT_A_VALUE = re.compile(
    r"[{}<>()\[\]]|://|\$[A-Z_]{3}|\A(?:[$%@!*&~.-]|/[a-z]+/|0x|pk_|[sr]k_test_|arn:|vault:"
    r"|sha\d|md5|pbkdf2|argon2|bcrypt|scrypt|django-insecure-)|[^ -~]|\A[\w-]+(?:/[a-z\d_.-]+)+\Z"
)
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{3,}+|[A-Z]{2,}+(?![a-z]))")
_MOST_WORDS = 0.6
_SHORTEST_KEY = 12
_SHORTEST_TOKEN = 20
_FEWEST_CHARACTERS = 7


@dataclass(frozen=True)
class Leak:
    start: int
    value: str = field(repr=False)
    # What it is, if its form tells. Otherwise the name that it is given, if any.
    form: str = ""
    name: str = ""
    # Whether it stands without quotes, where a program would mean a variable.
    is_bare: bool = False


def leaks_in(text: str) -> Iterator[Leak]:
    """Those known by their form come first."""
    for match in _TOKEN.finditer(text):
        if _is_token(match):
            form = next(n for n, form in _TOKEN_FORMS.items() if re.fullmatch(form, match[0]))
            yield Leak(match.start(), match[0], form)
    for match in _PRIVATE_KEY.finditer(text):
        if len(set(match["value"])) > 2 * _FEWEST_CHARACTERS:
            yield Leak(match.start("value"), match["value"], "a private key")
    for match in _IN_ADDRESS.finditer(text):
        if not _NO_REAL_HOST.fullmatch(match["host"]) and _is_secret(match["value"], True):
            yield Leak(match.start("value"), match["value"])
    for match in _NAMED.finditer(text):
        end = match.start("gap")
        name = "".join(_NAME_BEFORE.findall(text[max(0, end - _LONGEST_NAME) : end]))
        plain = re.sub("[^a-z]", "", name.lower())
        is_named = _SECRET_NAME.search(plain) and not _HARMLESS_NAME.search(plain)
        if is_named and _is_secret(match["value"], bool(_PASSWORD.search(plain))):
            yield Leak(match.start("value"), match["value"], "", name, not match["quote"])


def _is_token(match: re.Match[str]) -> bool:
    text, token = match.string, match[0]
    # Amid other letters it is part of a name, or of encoded data.
    before, after = (
        text[max(0, match.start() - 1) : match.start()],
        text[match.end() : match.end() + 1],
    )
    return (
        not _EDGE.search(before + after)
        and len(token) >= _SHORTEST_TOKEN
        and len(set(token[-_SHORTEST_TOKEN:])) > _FEWEST_CHARACTERS
        and not _PLACEHOLDER.search(token)
        and not re.fullmatch(r"[a-z_-]+", token)
    )


def _is_secret(value: str, is_password: bool) -> bool:
    if _PLACEHOLDER.search(value) or _NOT_A_VALUE.search(value):
        return False
    if len(set(value)) < _FEWEST_CHARACTERS or not (is_password or len(value) >= _SHORTEST_KEY):
        return False
    lower, upper, digit, sign = (
        bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*?]")
    )
    if is_password and lower and upper and digit and sign:
        return not re.search("p[a@]ss?w[o0]rd", value, re.IGNORECASE)
    is_mixed = (digit and (lower or upper)) or (lower and upper and len(value) >= _SHORTEST_TOKEN)
    return is_mixed and not _is_words(value)


def _is_words(value: str) -> bool:
    """Such as `oauth2_access_token`, or `Secret123`. Random text changes its kind more often."""
    if re.fullmatch(r"[0-9a-f-]{16,}|[0-9A-F-]{16,}", value):
        return False
    words, letters = _WORDS.findall(value), len(re.findall("[A-Za-z]", value))
    in_words = sum(len(word) for word in words if re.search("[aeiouy]", word, re.IGNORECASE))
    switches = len(re.findall(r"\d[A-Za-z]", value))
    return in_words > _MOST_WORDS * letters and switches <= 1
