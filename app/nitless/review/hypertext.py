"""Untrusted text as HTML that shows it and does nothing."""

import re

from markupsafe import Markup

from nitless.review.wording import printable


def prose(text: str) -> Markup:
    """One line of text, in which backticks mark code."""
    parts = re.split("`([^`]+)`", printable(text))
    return Markup().join(
        Markup("<code>%s</code>") % part if index % 2 else part for index, part in enumerate(parts)
    )
