"""A fault in one version of the code, however many tools saw it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from nitless.change.outline import Statement
from nitless.change.source import Source
from nitless.finding import Place, Suggestion
from nitless.graders.catalog import SYNTAX_ERROR, Catalog, Family
from nitless.graders.grader import Alert
from nitless.sandbox.workspace import Workspace


@dataclass(frozen=True, eq=False, kw_only=True)
class Fault:
    family: Family = field(repr=False)
    alert: Alert
    # The name that it is about, where its family has one.
    subject: str
    source: Source = field(repr=False)
    statement: Statement
    lines: range

    @property
    def path(self) -> str:
        return self.alert.path

    @property
    def grader(self) -> str:
        return self.alert.rule.partition("/")[0]

    @property
    def place(self) -> Place:
        return Place(self.path, self.lines.start)

    @property
    def kind(self) -> tuple[str, str]:
        return self.family.name, self.subject

    @property
    def fix(self) -> Suggestion | None:
        taken = ("safe", "any") if self.alert.fix_is_safe else ("any",)
        return self.alert.fix if self.family.takes_fix in taken else None


def sightings(alerts: Iterable[Alert], catalog: Catalog, workspace: Workspace) -> list[Fault]:
    """A fault for each alert of a known rule. Of a file that does not parse, only the first."""
    faults = []
    broken: dict[str, Fault] = {}
    for alert in alerts:
        if not (family := catalog.for_rule(alert.rule)):
            continue
        source = workspace.source(alert.path)
        first = source.git_line(alert.line)
        statement = source.statement_at(first)
        last = min(max(first, source.git_line(alert.end_line)), statement.lines[-1])
        fault = Fault(
            family=family,
            alert=alert,
            subject=family.subject_of(alert.message),
            source=source,
            statement=statement,
            lines=range(first, last + 1),
        )
        if family.name == SYNTAX_ERROR:
            broken.setdefault(alert.path, fault)
        else:
            faults.append(fault)
    return [*broken.values(), *(fault for fault in faults if fault.path not in broken)]


def merged(faults: Iterable[Fault]) -> list[Fault]:
    """Keep one rule's view of each statement, as tools point at different lines of it."""
    views: dict[object, dict[str, dict[int, Fault]]] = defaultdict(lambda: defaultdict(dict))
    for fault in faults:
        key = fault.path, fault.statement.lines, fault.kind
        views[key][fault.alert.rule].setdefault(fault.lines.start, fault)
    best = (
        max((list(view.values()) for view in by_rule.values()), key=_merit)
        for by_rule in views.values()
    )
    return sorted((fault for view in best for fault in view), key=lambda f: (f.place, f.kind))


def _merit(view: list[Fault]) -> tuple[int, int]:
    return len(view), -view[0].family.seen_by.index(view[0].alert.rule)
