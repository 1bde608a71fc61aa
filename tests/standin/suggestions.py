"""What the "Commit suggestion" button does to a file."""

import re
from collections.abc import Iterable

from .accounts import noreply_email
from .records import ReviewComment

_OPENING_FENCE = re.compile(r"( {0,3})(`{3,}(?!.*`)|~{3,})\s*(\S*).*")


def suggested_lines(body: str) -> list[str]:
    """The content of the first suggestion block. One quoted inside another fence is only text."""
    lines = iter(body.replace("\r\n", "\n").split("\n"))
    for line in lines:
        if not (opening := _OPENING_FENCE.fullmatch(line)):
            continue
        indent, fence, language = opening.groups()
        content = []
        for inner in lines:
            if re.fullmatch(rf" {{0,3}}{fence}{fence[0]}*[ \t]*", inner):
                break
            content.append(re.sub(rf"^ {{0,{len(indent)}}}", "", inner))
        if language == "suggestion":
            # GitHub cannot tell one blank line from an empty block.
            return [] if content == [""] else content
    raise ValueError("the comment holds no suggestion")


def apply_to(content: bytes, comments: Iterable[ReviewComment]) -> bytes:
    comments = list(comments)
    for comment in comments:
        if comment.line is None or "LEFT" in (comment.side, comment.anchor.start_side):
            raise ValueError(f"comment {comment.id} is outdated or not on lines of the new file")
    lines = re.findall(rb"[^\n]*\n|[^\n]+", content)
    untouched = len(lines)
    for comment in sorted(comments, key=lambda comment: comment.line, reverse=True):
        if comment.line > untouched:
            raise ValueError(f"comment {comment.id} overlaps another suggestion")
        untouched = (comment.start_line or comment.line) - 1
        # What GitHub does to a CRLF file is not established; this keeps the file's endings.
        ending = b"\r\n" if lines[untouched].endswith(b"\r\n") else b"\n"
        replacement = [line.encode() + ending for line in suggested_lines(comment.body)]
        if replacement and not lines[comment.line - 1].endswith(b"\n"):
            replacement[-1] = replacement[-1].removesuffix(ending)
        lines[untouched : comment.line] = replacement
    return b"".join(lines)


def commit_message(comments: list[ReviewComment]) -> str:
    single = len(comments) == 1
    subject = f"Update {comments[0].path}" if single else "Apply suggestions from code review"
    authors = dict.fromkeys(comment.user for comment in comments)
    trailers = [f"Co-authored-by: {login} <{noreply_email(login)}>" for login in authors]
    return "\n".join([subject, "", *trailers])
