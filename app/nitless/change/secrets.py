"""Hiding what looks like a secret. Every line keeps its number."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from nitless.change.leaks import leaks_in

MASK = "[MASKED]"

_SECRET_FILE = re.compile(
    r"(^|/)(\.env(\.(?!example|sample|template)[^/]*)?|\.netrc|\.npmrc|\.pypirc|\.htpasswd"
    r"|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|\.envrc|\.git-credentials|\.pgpass"
    r"|[^/]+\.env|[^/]*\.(pem|key|p12|pfx|tfvars|tfstate))\Z"
)
_NAME = (
    r"(?i:pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pass)|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|auth|encryption)[_-]?key)"
)
_ASSIGNED = r"""["'\]]{0,2}\ {0,9}(?::\ ?\w{1,9}\ ?=|:=|==?=?|=>|:|,)\ {0,9}[bru]?"""
# In each, the group `secret` is what to hide.
_PATTERNS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # The lookahead spares names such as `hf_raise_for_status`.
        r"\b(?!(?:hf|npm|sk|pypi)(?:[_-][a-z]{1,15}){2,9}(?![\w-]))"
        r"(?P<secret>(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abprs]-|hf_"
        r"|gsk_|npm_|pypi-|AIza|SG\.|eyJ)[\w.-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16})",
        r"://[^\s:/@]{0,100}:(?P<secret>[^\s/@{}$%]{3,200})@",
        r"hooks\.slack\.com/services/(?P<secret>[\w/]+)",
        r"\b(?:Bearer|Basic) (?P<secret>(?=[\w.+/-]{0,200}\d)[\w.+/=-]{12,})",
        # Where a comma parts name and value, only a value with a digit is likely to be one.
        # A quote before a space, a comma or the like ends a string, and what follows is code.
        rf"""{_NAME}{_ASSIGNED.replace("|,", "")}(["'])(?![ ,)]|\+\w+\+)"""
        r"""(?P<secret>(?:[^"'\n{]|\{(?![^"'\n}]{0,99}\})){4,500})\1""",
        rf"""{_NAME}\w{{0,30}}{_ASSIGNED}(["'])(?P<secret>(?=[^"'\s]{{0,500}}\d)[^"'\s{{]{{8,500}})\1""",
        # Unquoted, as in shell, YAML and INI files.
        rf"{_NAME}(?:=|: | = )(?![a-z_]+[-+*]\d)"
        r"(?P<secret>(?=\S{0,200}[\d!@#])[^\s\"'$()\[\]{}.,]{6,200})"
        r"(?:\s*$| +# )",
        # Amid a command, a query or a connection string.
        rf"""{_NAME}=(?P<secret>(?=[\w+/%-]{{0,200}}\d)[\w+/%!@-]{{8,200}}+)[&; "']""",
        rf"{_NAME}>(?P<secret>[^\s<>${{]{{4,200}})</",
        r"\b[A-Z_]{0,40}(?:PASSWORD|_PASS|SECRET|TOKEN|_KEY)(?:=|: )"
        r"(?P<secret>[a-z][\w-]{3,200}|[A-Z][a-z]{7,200}|(?=[\w.]{0,200}\d)[\w.]{8,200})\s*$",
        r"pass(?:word|wd|phrase): (?!\w{0,30}pass)(?P<secret>[a-z]{8,200})\s*$",
    )
]
_KEY_BLOCK = re.compile(
    r"(?:(?<=PRIVATE KEY-----)|(?<=PRIVATE KEY BLOCK-----))"
    r"(?:(?!-----)[\s\S]){0,10000}+(?=-----END)"
)
# The body of a key, also where its first and last lines are out of view.
_BASE64 = re.compile(
    r"(?<![\w+/])(?=[a-zA-Z+/]{0,63}\d)(?=[A-Z\d+/]{0,30}[a-z])(?=[a-z\d+/]{0,30}[A-Z])"
    r"[A-Za-z\d+/]{40,}=*"
)
# A key can span lines, with quotes and escapes between them.
_PART_OF_A_LEAK = re.compile(r"""(?<!\\)[^\s"'\\,][^\s"'\\]*""")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
# A long path or name is mostly words. Random text is about a quarter.
_MOST_WORDS_IN_A_KEY = 0.75
_SHORTEST_KNOWN_SECRET = 8
_PIECE = re.compile(r"\w{4,}")
# The shorter ones in a token of known form are the same in every such token.
_SHORTEST_PIECE_OF_A_TOKEN = 12


def is_secret_file(path: str) -> bool:
    return bool(_SECRET_FILE.search(path))


def masked(text: str, known: Iterable[str] = ()) -> str:
    """`known` secrets are hidden wherever they stand."""
    for secret in known:
        if len(secret) >= _SHORTEST_KNOWN_SECRET:
            text = text.replace(secret, MASK)
    text = _without_leaks(text)
    text = _KEY_BLOCK.sub(lambda block: re.sub(r"[A-Za-z\d+/]{8,}=*", MASK, block[0]), text)
    for pattern in _PATTERNS:
        text = pattern.sub(_hidden, text)
    return _BASE64.sub(lambda run: run[0] if _is_readable(run[0]) else MASK, text)


def secrets_in(text: str) -> set[str]:
    """Those known by what stands beside them, which a program can print without it."""
    found = (match["secret"] for pattern in _PATTERNS for match in pattern.finditer(text))
    return {secret for secret in found if len(secret) >= _SHORTEST_KNOWN_SECRET}


def pieces_of_secrets(text: str) -> set[str]:
    """A tool may quote just one, such as what follows a `$` in a password."""
    return {
        piece
        for leak in leaks_in(text)
        for piece in _PIECE.findall(leak.value)
        if not leak.form or len(piece) >= _SHORTEST_PIECE_OF_A_TOKEN
    }


def without_pieces(text: str, pieces: Collection[str]) -> str:
    return _PIECE.sub(lambda word: MASK if word[0] in pieces else word[0], text) if pieces else text


def _without_leaks(text: str) -> str:
    """Whatever can be reported as a secret is also hidden, wherever it is repeated."""
    pieces, position, leaks = [], 0, list(leaks_in(text))
    spans = {(leak.start, leak.start + len(leak.value)) for leak in leaks}
    spans.update(_spans_of({leak.value for leak in leaks if not leak.form}, text))
    for first, end in sorted(spans):
        if (start := max(position, first)) < end:
            pieces += [text[position:start], _PART_OF_A_LEAK.sub(MASK, text[start:end])]
            position = end
    return "".join([*pieces, text[position:]])


def _spans_of(values: Collection[str], text: str) -> Iterator[tuple[int, int]]:
    """In one pass, however many values there are."""
    lengths = defaultdict(set)
    for value in values:
        lengths[value[:_SHORTEST_KNOWN_SECRET]].add(len(value))
    for start in range(len(text) if values else 0):
        for length in lengths.get(text[start : start + _SHORTEST_KNOWN_SECRET], ()):
            if text[start : start + length] in values:
                yield start, start + length


def _is_readable(text: str) -> bool:
    in_words = sum(map(len, _WORD.findall(text)))
    is_alphabet = "abcdefghijkl" in text
    return is_alphabet or in_words > _MOST_WORDS_IN_A_KEY * (len(text) - text.count("/"))


def _hidden(match: re.Match[str]) -> str:
    start, end = (offset - match.start() for offset in match.span("secret"))
    return match[0][:start] + MASK + match[0][end:]
