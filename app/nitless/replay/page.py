"""The report of a replay: one HTML file, with no script and nothing to fetch."""

import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from nitless import __version__
from nitless.change.secrets import masked
from nitless.outcomes.statistics import FEWEST_FOR_A_RATE, Tally, duration, tallies_by
from nitless.replay.running import Replayed
from nitless.replay.wording import OUTCOME_NAMES
from nitless.review.hypertext import prose
from nitless.review.wording import count, printable

_INDENTATION = re.compile(r"^[ \t]*(?=\S)", re.MULTILINE)


def page(name: str, tip: str, model: str | None, replayed: Sequence[Replayed]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "duration": duration,
        "count_of": count,
        "masked": masked,
        "printable": printable,
        "prose": prose,
        "listing": _listing,
    }
    scores = [score for each in replayed for score in each.scores]
    return templates.get_template("report.html").render(
        name=name,
        tip=tip,
        model=model,
        version=__version__,
        replayed=replayed,
        spoken=[each for each in reversed(replayed) if each.scores],
        clean=sum(each.is_clean for each in replayed),
        problems=[each for each in replayed if each.problem],
        total=Tally.of(scores, sum(each.tokens for each in replayed)),
        by_rule=tallies_by("rule", scores),
        by_month=tallies_by("month", scores),
        names=OUTCOME_NAMES,
        fewest=FEWEST_FOR_A_RATE,
    )


def _listing(code: str, beside: Sequence[str]) -> str:
    """Less the margin that it shares with the code beside it. No character can hide another."""
    margin = min(map(len, _INDENTATION.findall("\n".join([code, *beside]))), default=0)
    lines = code.replace("\r\n", "\n").rstrip().split("\n")
    return "\n".join(printable(line[margin:]) for line in lines)
