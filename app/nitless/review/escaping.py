"""Untrusted text as Markdown that shows it and does nothing: no link, mention, HTML or marker."""

import re

from nitless.review.wording import printable

# Code between backticks, or a word that GitHub would turn into a link or a notification.
_CODE = re.compile(
    r"`([^`]+)`|(?<![^\s`])([^\s`]*?(?:://|www\.|@|#\d|GH-\d)[^\s`]*)", re.IGNORECASE
)
_SPECIAL = re.compile(r"[\\*_\[\]!~|#$]|^[-+=>]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&grave;"})


def verbatim(text: str) -> str:
    """One line for a code span or block, where a forged marker would still be read as one."""
    return printable(text).replace("<!--", "<!\N{WORD JOINER}--")


def code(text: str) -> str:
    content = verbatim(text)
    fence = fence_for(content, at_least=1)
    padding = " " if "`" in content else ""
    return f"{fence}{padding}{content or ' '}{padding}{fence}"


def code_block(text: str, language: str = "") -> list[str]:
    """Other bots obey a line that starts with a slash, and the Actions runner one with `::`."""
    rows = [re.sub("^/", " /", verbatim(line)) for line in text.split("\n")]
    rows = [re.sub(r"^(\s*:):", "\\1\N{WORD JOINER}:", row) for row in rows]
    fence = fence_for("\n".join(rows))
    return [f"{fence}{language}", *rows, fence]


def fence_for(text: str, at_least: int = 3) -> str:
    longest = max(map(len, re.findall(r"`+", text)), default=0)
    return "`" * max(at_least, longest + 1)


def prose(text: str) -> str:
    """One line of text, in which backticks mark code."""
    text = " ".join(text.split())
    pieces, position = [], 0
    for match in _CODE.finditer(text):
        # Two spans that touched would read as one longer fence.
        gap = _escaped(text[position : match.start()]) or (" " if position else "")
        pieces += [gap, code(match[1] or match[2])]
        position = match.end()
    return "".join([*pieces, _escaped(text[position:])])


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text).translate(_ENTITIES))
