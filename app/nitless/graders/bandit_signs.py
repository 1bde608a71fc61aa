"""What a file must spell out to trip each of bandit's tests. Most files need not be given to it."""

import re
import unicodedata
from collections.abc import Collection

from nitless.change.source import Source

SQL_STRING = "B608"
# Every pattern of a test must match. An alias does not hide a name, as its import spells it.
_SIGNS = {
    "B102": (r"exec(?<!\wexec)\b",),
    "B113": (r"requests\b|httpx\b",),
    "B201": (r"flask", r"debug\b"),
    "B202": (r"tarfile\b", r"extractall"),
    "B301": (r"pickle\b|dill\b|shelve\b",),
    "B303": (r"MD[245]\b|SHA1?\b",),
    "B306": (r"mktemp\b", r"tempfile\b"),
    "B307": (r"eval(?<!\weval)\b",),
    "B311": (r"random\b",),
    "B323": (r"_create_unverified_context\b",),
    "B324": (r"hashlib\b|crypt\b",),
    "B501": (r"requests\b|httpx\b", r"verify\b"),
    "B506": (r"yaml\b", r"load\b"),
    "B507": (r"set_missing_host_key_policy\b",),
    "B602": (r"subprocess\b", r"shell\b"),
    "B605": (r"system\b|popen|getoutput\b|getstatusoutput\b",),
}
_SQL_VERB = re.compile(r"(?:select|delete|insert|update)[\s\\\"']")
_SQL_CLAUSE = re.compile(r"(?:from|values|set)[\s\\\"'(]")


def may_trip(source: Source, codes: Collection[str]) -> bool:
    """True also for a test that is not known here."""
    statements = [each.text for each in source.outline.statements if not each.is_prose]
    # Python reads names in this form.
    text = unicodedata.normalize("NFKC", "\n".join(statements))
    return any(
        any(map(_may_be_sql, statements))
        if code == SQL_STRING
        else all(re.search(sign, text) for sign in _SIGNS.get(code, ()))
        for code in codes
    )


def _may_be_sql(statement: str) -> bool:
    text = statement.lower()
    verb = _SQL_VERB.search(text)
    return bool(verb and _SQL_CLAUSE.search(text, verb.end()))
