"""A person at the set-up page."""

import html
import re

import httpx


def agree(page):
    """Submit the page's form to the stand-in. Returns where that sends the browser back to."""
    found = re.search(r'"post" action="(.*?)".*name="manifest" value="(.*?)"', page.text, re.S)
    action, manifest = map(html.unescape, found.groups())
    return httpx.post(action, data={"manifest": manifest}, trust_env=False).headers["location"]
