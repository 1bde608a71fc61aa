"""What a function does with its parameters, worked out once and applied at each call."""

import ast
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from nitless.finding import Place
from nitless.graders.flow.calls import Call
from nitless.graders.flow.sources import attribute_of
from nitless.graders.flow.values import CLEAN, Facts, Harm, Origin, Taint, Value, mixed, record
from nitless.graders.trees import Function


class Hit(NamedTuple):
    """Data that reaches a sink, where its steps end."""

    harm: Harm
    sink: str
    taint: Taint
    # The call in this function: the sink itself, or a helper that leads to it.
    call: ast.Call


@dataclass(frozen=True)
class Summary:
    result: Value
    hits: tuple[Hit, ...]
    # What holds once it has returned. None if it never does.
    facts: Facts | None
    # What a constructor makes of `self`.
    instance: Value
    # Whether it has a way to say no: by raising, or by a result that depends on something.
    can_refuse: bool


def bound(call: Call, function: Function, receiver: Value | None) -> dict[str, Value]:
    """The arguments, by the names of the parameters."""
    given = function.args
    names = [each.arg for each in given.posonlyargs + given.args]
    values = {names.pop(0): receiver} if receiver is not None and names else {}
    known = {*names, *(each.arg for each in given.kwonlyargs)}
    more: list[Value] = []
    named: dict[Hashable, Value] = {}
    for key, value in call.arguments.items():
        if isinstance(key, int) and key >= len(names):
            more.append(value)
        elif isinstance(key, int) or key in known:
            values[names[key] if isinstance(key, int) else str(key)] = value
        else:
            named[key] = value
    values |= {name: call.spread.part(name) for name in sorted(known - values.keys())}
    if given.vararg:
        values[given.vararg.arg] = record(dict(enumerate(more)), mixed(call.spread))
    if given.kwarg:
        values[given.kwarg.arg] = record(named, mixed(call.spread))
    return values


class Passing:
    """Puts one call's arguments in place of a summary's parameters."""

    def __init__(self, arguments: Mapping[str, Value], place: Place) -> None:
        self._arguments, self._place = arguments, place

    def value(self, value: Value) -> Value:
        return replace(
            value.mapped(self.taints),
            if_true=self.facts(value.if_true),
            if_false=self.facts(value.if_false),
        )

    def taints(self, taint: Taint) -> Iterator[Taint]:
        if not taint.origin.is_parameter:
            yield taint._replace(origin=self._of_this_call(taint.origin))
            return
        for passed in self._passed(taint.origin):
            steps = passed.through(self._place, *taint.steps).steps
            yield Taint(passed.origin, passed.harms & taint.harms, steps)

    def facts(self, facts: Facts | None) -> Facts | None:
        if not facts:
            return facts
        now = {
            origin: [t.origin for t in self._passed(origin)] if origin.is_parameter else [origin]
            for origin in {origin for origin, _ in facts}
        }
        return frozenset((each, harm) for origin, harm in facts for each in now[origin])

    def _passed(self, origin: Origin) -> tuple[Taint, ...]:
        value = self._arguments.get(origin.name, CLEAN)
        for key in origin.keys:
            value = attribute_of(value, key, self._place)
        return value.taints

    def _of_this_call(self, origin: Origin) -> Origin:
        """`parameter("a")` and `parameter("b")` read different data with the same code."""
        if origin.keys != (None,):
            return origin
        return origin._replace(keys=(tuple(each.text for each in self._arguments.values()),))
