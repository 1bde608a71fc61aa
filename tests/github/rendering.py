"""What Markdown would do on GitHub, beyond showing text."""

import re

from markdown_it import MarkdownIt

_OUR_HTML = re.compile(r"</?(?:sub|details|summary)>|<!-- nitless:v1 [^<>]* -->\s*\Z")
# GitHub makes links and notifications of these, except in code.
_LINKED = re.compile(r"@\w+|#\d+|\w+://\S+|www\.\S+")


def effects(markdown):
    """Every link, image, mention, tagged code block and piece of HTML that is not our frame."""
    found = []
    blocks = MarkdownIt().parse(markdown)
    for token in (each for block in blocks for each in (block, *(block.children or ()))):
        if token.type in ("link_open", "image"):
            found.append(token.attrs.get("href") or token.attrs["src"])
        elif token.type.startswith("html"):
            found += re.findall("<[^>]*>?", _OUR_HTML.sub("", token.content))
        elif token.type == "text":
            found += _LINKED.findall(token.content)
        elif token.type == "fence" and token.info:
            found.append(token.info)
    return found
