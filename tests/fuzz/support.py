"""Strategies that the fuzzers share. `NITLESS_FUZZ=50` tries 50 times as many, and new ones."""

import copy
import json
import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

_EFFORT = int(os.environ.get("NITLESS_FUZZ") or 0)

AWKWARD = (
    *("", " ", "\t", "\n", "\r", "\r\n", "\f", "\x1c", "\x85", "\u2028", "\0", "\x1b[2J", "\ufeff"),
    *("\ud800", "\udcff", "é", "İ", "\u017f", "٣", "²", "😀", "\u202e", "\\", "'", '"', "%", "%00"),
    *("`", "```", "~~~", "<!--", "-->", "<b>", "@octocat", "#12", "https://a.example", "[a](b)"),
    *("::error::", "##[error]", "/", "..", "~", "*", "[", "]", "{", "}", "(", ")", "!", "-", "="),
    *("a", "0", "1", "word", "&amp;", "&#64;", "|", ".", ":", "_"),
)
NUMBERS = (0, 1, -1, 2, 3, 2**31, 2**63, 10**30, 10**400, 0.5, 1e308, float("inf"), float("nan"))


def fuzzing(examples):
    return settings(
        max_examples=examples * (_EFFORT or 1),
        derandomize=not _EFFORT,
        database=None,
        deadline=None,
        phases=set(Phase) - {Phase.explain},
        suppress_health_check=list(HealthCheck),
    )


def texts(*words, most=8):
    """Runs of awkward pieces and, as often, of the `words` that mean something to a parser."""
    pieces = st.sampled_from(AWKWARD)
    return st.lists(st.sampled_from(words) | pieces if words else pieces, max_size=most).map(
        "".join
    )


def values(*words):
    """Anything that JSON can hold."""
    leaves = st.sampled_from([None, True, False, *NUMBERS, *words]) | texts(*words, most=3)
    return (
        leaves | st.lists(leaves, max_size=2) | st.dictionaries(texts(most=2), leaves, max_size=2)
    )


@st.composite
def mutated(draw, sample, replacements):
    """A JSON value with up to three of its parts replaced, added to, repeated or removed."""
    root = [copy.deepcopy(sample)]
    for _ in range(draw(st.integers(1, 3))):
        if not (slots := list(_slots(root))[::-1]):
            break
        parent, key = slots[draw(st.integers(0, len(slots) - 1))]
        old, step = parent[key], draw(st.sampled_from(["like", "like", "other", "repeat", "drop"]))
        if step == "like" and isinstance(old, str):
            parent[key] = draw(texts(old, most=3))
        elif step == "like" and isinstance(old, int):
            parent[key] = draw(st.sampled_from(NUMBERS))
        elif step == "drop" and parent is not root:
            del parent[key]
        elif step == "repeat" and isinstance(parent, list):
            parent.append(copy.deepcopy(old))
        else:
            parent[key] = copy.deepcopy(draw(replacements))
    return root[0]


@st.composite
def damaged(draw, samples, insertions):
    """A text with up to three of its stretches replaced, or its lines moved, repeated or lost."""
    text = draw(samples)
    for _ in range(draw(st.integers(1, 3))):
        if draw(st.booleans()):
            start = draw(st.integers(0, len(text)))
            text = text[:start] + draw(insertions) + text[start + draw(st.integers(0, 4)) :]
        else:
            lines = text.split("\n")
            old, new = (draw(st.integers(0, len(lines) - 1)) for _ in range(2))
            line = lines.pop(old)
            lines[new:new] = [line] * draw(st.integers(0, 2))
            text = "\n".join(lines)
    return text


def saved(text):
    """As bytes, where a lone surrogate stands for what is not UTF-8."""
    return text.encode(errors="surrogatepass")


def is_unicode(value):
    """Whether it can be printed, posted and stored."""
    return not any("\ud800" <= each <= "\udfff" for each in json.dumps(value, ensure_ascii=False))


def is_clear(error):
    """One short line, whatever the input held."""
    return 0 < len(str(error)) < 2000 and "\n" not in str(error)


def _slots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _slots(node[key])
