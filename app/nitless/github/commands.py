"""What a comment asks of us."""

import re
from dataclasses import dataclass
from enum import StrEnum

# Not in a quotation or a code block, where someone only repeats a command.
_ADDRESS = re.compile(r" {0,3}/nitless(?![\w/-])[ \t:,]*", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(```|~~~)")
_IGNORE = re.compile(r"ignore(?![\w?])[\s:,.-]*", re.IGNORECASE)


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


def parse_command(body: str) -> Command | None:
    lines, in_code = body.splitlines(), False
    for index, line in enumerate(lines):
        in_code ^= bool(_FENCE.match(line))
        if not in_code and (address := _ADDRESS.match(line)):
            first = line[address.end() :]
            return _command(first, "\n".join([first, *lines[index + 1 :]]).strip())
    return None


def _command(first_line: str, text: str) -> Command:
    if ignore := _IGNORE.match(text):
        return Command(Verb.IGNORE, text[ignore.end() :])
    words = [word for word in re.findall(r"\w+", first_line.lower()) if word != "please"]
    if len(words) == 1 and words[0] in set(Verb) - {Verb.ASK, Verb.IGNORE}:
        return Command(Verb(words[0]))
    return Command(Verb.ASK, text) if text else Command(Verb.HELP)
