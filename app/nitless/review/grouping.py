"""One comment for each thing that went wrong, on the line that is to blame."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass

from nitless.change.model import Change
from nitless.finding import Place, Reason
from nitless.graders.fault import Fault
from nitless.graders.flow.tracing import Causes, is_flow
from nitless.graders.touched import Removal, Touched


@dataclass(frozen=True, eq=False)
class Group:
    """Faults that share a comment. The first speaks for them."""

    faults: tuple[Fault, ...]
    # The changed line that broke them, when they are not on changed lines themselves.
    cause: Place | None
    in_diff: bool
    withheld: Reason | None
    # How the change took away the name that the first one misses, if it did.
    removal: Removal | None = None

    @property
    def lead(self) -> Fault:
        return self.faults[0]

    @property
    def flows(self) -> list[Fault]:
        return [fault for fault in self.faults if is_flow(fault)]


def group_faults(
    faults: Iterable[tuple[Fault, Reason | None]], change: Change, touched: Touched
) -> list[Group]:
    reasons, causes = dict(faults), Causes(change)
    behind = _flows_behind(reasons)
    attached = {flow for flows in behind.values() for flow in flows}
    members: dict[tuple[Hashable, Place | None, bool, Reason | None], list[Fault]] = {}
    for fault, withheld in reasons.items():
        if fault in attached:
            continue
        file = change.by_path.get(fault.path)
        is_direct = file is not None and not file.added_lines.isdisjoint(fault.lines)
        flows = [fault] if is_flow(fault) else behind.get(fault, [])
        cause = causes.of(flows[0]) if is_flow(fault) or (flows and not is_direct) else None
        if not cause and not is_direct:
            cause = touched.cause_of(fault)
        if is_flow(fault) and cause:
            key: Hashable = fault.family.name
        else:
            key = _own_key(fault) if is_direct else _caused_key(fault, cause)
        group = members.setdefault((key, cause, is_direct or cause is not None, withheld), [])
        group += [fault, *behind.get(fault, [])]
    groups = []
    for (_, cause, in_diff, withheld), group in members.items():
        group.sort(key=lambda fault: (is_flow(fault), -fault.family.severity.rank, fault.place))
        removal = touched.removal_behind(group[0])
        groups.append(Group(tuple(dict.fromkeys(group)), cause, in_diff, withheld, removal))
    explained = {place for group in groups for place in _explained_by(group)}
    return [g for g in groups if not (g.lead.family.opens_injection and g.lead.place in explained)]


def _explained_by(group: Group) -> list[Place]:
    """Where an injection that is shown has its cause and its call."""
    is_injection = any(rule.startswith("flow/") for rule in group.lead.family.seen_by)
    if group.withheld or not is_injection:
        return []
    return [group.cause or group.lead.place, *(fault.place for fault in group.faults)]


def _flows_behind(faults: Collection[Fault]) -> dict[Fault, list[Fault]]:
    """For each dangerous call or string, the request data that passes through it."""
    passing = defaultdict(list)
    for flow in filter(is_flow, faults):
        for place in flow.alert.related:
            passing[flow.family.name, place].append(flow)
    return {
        fault: [
            flow
            for line in fault.statement.lines
            for flow in passing.get((fault.family.name, Place(fault.path, line)), ())
        ]
        for fault in (faults if passing else ())
        if not is_flow(fault)
    }


def _own_key(fault: Fault) -> Hashable:
    if fault.family.once_per_file:
        return fault.path, fault.kind
    return fault.path, fault.family.name, fault.fix or fault.lines.start


def _caused_key(fault: Fault, cause: Place | None) -> Hashable:
    """One careless edit can show as several kinds of bug, in many files."""
    if fault.fix:
        return _own_key(fault)
    return fault.family.category if cause else fault.kind
