"""What a comment asks of us."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum

# Not in a quotation, a code block or an HTML comment, where nobody means it as a command.
_ADDRESS = re.compile(r" {0,3}/nitless(?![\w/-])[ \t:,]*", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_HIDDEN = re.compile(r" {0,3}<!--(?!.*-->)")
_IGNORE = re.compile(r"ignore(?![\w?]|-\w)[\s:,.-]*", re.IGNORECASE)


class Verb(StrEnum):
    REVIEW = "review"
    EXPLAIN = "explain"
    IGNORE = "ignore"
    PAUSE = "pause"
    RESUME = "resume"
    HELP = "help"
    ASK = "ask"


@dataclass(frozen=True)
class Command:
    verb: Verb
    # The reason, or the question.
    text: str = ""

    @property
    def misspelt_verb(self) -> str | None:
        """The verb that a question of one word was probably meant to be."""
        if self.verb != Verb.ASK or not self.text.isalpha():
            return None
        word = self.text.lower()
        verbs = [verb for verb in Verb if verb != Verb.ASK and verb[0] == word[0]]
        close = get_close_matches(word, verbs, cutoff=0.8)
        return close[0] if close else None


def parse_command(body: str) -> Command | None:
    lines, closing = re.split(r"\r\n?|\n", body), None
    for index, line in enumerate(lines):
        if closing:
            closing = None if re.match(closing, line) else closing
        elif fence := _FENCE.match(line):
            closing = rf" {{0,3}}{fence[1]}+\s*$"
        elif _HIDDEN.match(line):
            closing = ".*-->"
        elif address := _ADDRESS.match(line):
            return _command(line[address.end() :], "\n".join(lines[index + 1 :]))
    return None


def _command(first_line: str, rest: str) -> Command:
    text = f"{first_line}\n{rest}".strip()
    if ignore := _IGNORE.match(text):
        return Command(Verb.IGNORE, text[ignore.end() :])
    words = [word for word in re.findall(r"\w+", first_line.lower()) if word != "please"]
    if len(words) == 1 and words[0] in set(Verb) - {Verb.ASK, Verb.IGNORE}:
        return Command(Verb(words[0]), rest.strip())
    return Command(Verb.ASK, text) if text else Command(Verb.HELP)
