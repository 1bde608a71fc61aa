"""One comment for each thing that went wrong, on the line that is to blame."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from nitless.change.model import Change
from nitless.finding import Place, Reason
from nitless.graders.fault import Fault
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


def group_faults(
    faults: Iterable[tuple[Fault, Reason | None]], change: Change, touched: Touched
) -> list[Group]:
    members = defaultdict(list)
    for fault, withheld in faults:
        file = change.by_path.get(fault.path)
        is_direct = file is not None and not file.added_lines.isdisjoint(fault.lines)
        cause = None if is_direct else touched.cause_of(fault)
        key = _own_key(fault) if is_direct else _caused_key(fault, cause)
        members[key, cause, is_direct or cause is not None, withheld].append(fault)
    groups = []
    for (_, cause, in_diff, withheld), group in members.items():
        group.sort(key=lambda fault: (-fault.family.severity.rank, fault.place))
        removal = touched.removal_behind(group[0])
        groups.append(Group(tuple(group), cause, in_diff, withheld, removal))
    return groups


def _own_key(fault: Fault) -> Hashable:
    if fault.family.once_per_file:
        return fault.path, fault.kind
    return fault.path, fault.family.name, fault.fix or fault.lines.start


def _caused_key(fault: Fault, cause: Place | None) -> Hashable:
    """One careless edit can show as several kinds of bug, in many files."""
    if fault.fix:
        return _own_key(fault)
    return fault.family.category if cause else fault.kind
