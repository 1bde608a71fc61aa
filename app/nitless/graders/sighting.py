"""From the tools' alerts to faults."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from nitless.change.outline import Statement
from nitless.change.source import Source, is_python, statement_in
from nitless.graders.catalog import Catalog
from nitless.graders.fault import Fault
from nitless.graders.grader import Alert
from nitless.graders.languages import secrets
from nitless.graders.subjects import subject_in_code
from nitless.sandbox.workspace import Workspace


def sightings(alerts: Iterable[Alert], catalog: Catalog, workspace: Workspace) -> list[Fault]:
    """A fault for each alert of a known rule. Of a broken file, only the error and secrets."""
    faults = []
    broken: dict[str, Fault] = {}
    for said in alerts:
        if not (family := catalog.for_alert(said.rule, said.message)):
            continue
        source = workspace.source(said.path)
        alert = discreet(said, source)
        statement, lines = _located(alert, source)
        fault = Fault(
            family=family,
            alert=alert,
            subject=family.subject_of(alert.message),
            source=source,
            statement=statement,
            lines=lines,
        )
        if family.subject_in_code and not fault.subject:
            fault = replace(fault, subject=subject_in_code(fault))
        if fault.is_parse_error:
            broken.setdefault(alert.path, fault)
        else:
            faults.append(fault)
    kept = (
        fault for fault in faults if fault.path not in broken or fault.grader == secrets.GRADER.name
    )
    return [*broken.values(), *kept]


def discreet(alert: Alert, source: Source) -> Alert:
    """With no secret of its file in the message, and no fix that would repeat one."""
    fix = alert.fix
    if fix and source.without_its_secrets(fix.replacement) != fix.replacement:
        fix = None
    return replace(alert, message=source.without_its_secrets(alert.message), fix=fix)


def _located(alert: Alert, source: Source) -> tuple[Statement, range]:
    if not is_python(alert.path, source.content):
        first, last = (max(1, min(n, len(source.lines))) for n in (alert.line, alert.end_line))
        return statement_in(alert.path, source, first), range(first, max(first, last) + 1)
    first = source.git_line(alert.line)
    statement = source.statement_at(first)
    last = min(max(first, source.git_line(alert.end_line)), statement.lines[-1])
    return statement, range(first, last + 1)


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
    return len(view), -view[0].family.rules.index(view[0].alert.rule)
