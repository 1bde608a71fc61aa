"""A page as its reader sees it."""

import re

from markupsafe import Markup


class Shown:
    def __init__(self, html):
        self.html = html
        self.text = Markup(re.sub("</t[dh]>", " ", html)).striptags()
        self.links = [Markup(each).unescape() for each in re.findall(r'<a [^>]*href="(.*?)"', html)]

    def __contains__(self, words):
        return words in self.text

    def __repr__(self):
        return self.text

    def section(self, name):
        return Shown(re.search(rf'<section[^>]* id="{name}".*?</section>', self.html, re.S)[0])

    def link(self, text):
        return Markup(re.search(f'href="([^"]*)"[^>]*>{text}</a>', self.html)[1]).unescape()

    @property
    def selected(self):
        return re.findall(" selected>(.*?)</option>", self.html)


def read(client, path):
    return Shown(client.get(path).raise_for_status().text)
