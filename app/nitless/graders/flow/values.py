"""What is known of a value: which request data is in it, and what harm that can still do."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, StrEnum, auto
from itertools import islice
from typing import NamedTuple

from nitless.finding import Place

# Stands in a value's text for whatever is not literal.
UNKNOWN = "\0"
# The fields of a mapping that hold its keys, and its values, where the keys are not literal.
KEYS, VALUES = "<keys>", "<values>"
LAST = -1
# The key of whatever a loop takes from a value.
_ITEM = "<item>"
# With these limits, each step costs the same however large the function is.
_MOST_TAINTS = 16
_MOST_FIELDS = 40
_MOST_KEYS = 6
_MOST_STEPS = 12


class Harm(StrEnum):
    """Each is also the code of a rule."""

    SQL = "sql"
    SHELL = "shell"
    CODE = "code"
    PICKLE = "pickle"
    YAML = "yaml"
    PATH = "path"
    TEMPLATE = "template"
    HTML = "html"
    URL = "url"


ANY_HARM = frozenset(Harm)


class Shape(Flag):
    PLAIN = 0
    REQUEST = auto()
    # A request, in a file that is sure to mean a web framework's.
    WEB = auto()
    PATH = auto()
    # A path with no `..` left in it.
    RESOLVED = auto()
    # Text whose single quotes are doubled, which makes it safe between SQL's.
    DOUBLED = auto()
    # Its fields are those of each item, as for the result of `items()`.
    ROWS = auto()
    # A dictionary that the code built, whose keys are known apart from its values.
    MAPPING = auto()


class Origin(NamedTuple):
    """A piece of the request or, in a helper, of whatever a caller passes for a parameter."""

    name: str
    # The attributes and keys that were taken from it. None is a part with no name.
    keys: tuple[Hashable, ...] = ()
    is_parameter: bool = False


class Taint(NamedTuple):
    origin: Origin
    harms: frozenset[Harm]
    steps: tuple[Place, ...]

    def through(self, *places: Place) -> "Taint":
        steps = tuple(dict.fromkeys((*self.steps, *places)))
        if len(steps) > _MOST_STEPS:
            steps = steps[: _MOST_STEPS // 2] + steps[-_MOST_STEPS // 2 :]
        return self._replace(steps=steps)


class Reference(NamedTuple):
    """A dotted name, as a file spells it."""

    path: str
    name: str


# The harms that checks have ruled out.
Facts = frozenset[tuple[Origin, Harm]]


@dataclass(frozen=True)
class Value:
    # Those that are in none of its fields.
    loose: tuple[Taint, ...] = ()
    fields: Mapping[Hashable, "Value"] = field(default_factory=dict)
    text: str = UNKNOWN
    shape: Shape = Shape.PLAIN
    made_by: Reference | None = None
    # What follows from its being true, or false. None if it never is.
    if_true: Facts | None = frozenset()
    if_false: Facts | None = frozenset()

    @property
    def taints(self) -> tuple[Taint, ...]:
        if not self.fields:
            return self.loose
        return distinct([*self.loose, *(t for each in self.fields.values() for t in each.taints)])

    @property
    def is_tracked(self) -> bool:
        return bool(self.taints) or Shape.REQUEST in self.shape

    def mapped(self, change: Callable[[Taint], Iterable[Taint]]) -> "Value":
        if not self.loose and not self.fields:
            return self
        loose = distinct(new for taint in self.loose for new in change(taint))
        fields = {key: each.mapped(change) for key, each in self.fields.items()}
        return replace(self, loose=loose, fields=fields)

    def through(self, place: Place) -> "Value":
        return self.mapped(lambda taint: [taint.through(place)])

    def without(self, harms: Iterable[Harm]) -> "Value":
        gone = frozenset(harms)
        return self.mapped(lambda taint: [taint._replace(harms=taint.harms - gone)])

    def given(self, facts: Facts | None) -> "Value":
        """What is left of it after those checks. A check of the whole covers each part.

        A check of each item covers the whole but not its parts, as the items may be only keys.
        """
        if not facts:
            return self

        def checked(taint: Taint) -> list[Taint]:
            name, keys, is_parameter = taint.origin
            wholes = [Origin(name, keys[:n], is_parameter) for n in range(len(keys) + 1)]
            wholes.append(Origin(name, (*keys, _ITEM), is_parameter))
            left = (h for h in taint.harms if not any((whole, h) in facts for whole in wholes))
            return [taint._replace(harms=frozenset(left))]

        return self.mapped(checked)

    def part(self, key: Hashable) -> "Value":
        """An attribute or item; with None, any part of it."""
        if key == _ITEM:
            return self.item()
        if key in self.fields and Shape.ROWS not in self.shape:
            return self.fields[key]
        if Shape.MAPPING in self.shape:
            keys = [each for each in self.fields if each != KEYS] if key is None else [VALUES]
            return either(self.fields.get(each, CLEAN) for each in keys)
        is_any = key in (None, LAST) or Shape.ROWS in self.shape
        return Value(tuple(_narrowed(t, key) for t in (self.taints if is_any else self.loose)))

    def item(self) -> "Value":
        if Shape.ROWS in self.shape:
            return Value(self.loose, self.fields)
        if Shape.MAPPING in self.shape:
            return self.fields.get(KEYS, CLEAN)
        items = (t if t.origin.keys[-1:] == (_ITEM,) else _narrowed(t, _ITEM) for t in self.loose)
        return either([Value(tuple(items)), *self.fields.values()])

    def with_entry(self, key: "Value", value: "Value") -> "Value":
        """After a store under a key that is not literal."""
        if Shape.MAPPING not in self.shape:
            return mixed(self, value)
        keys, values = mixed(self.item(), key), mixed(self.part(VALUES), value)
        return replace(self, fields={**self.fields, KEYS: keys, VALUES: values})

    def with_field(self, key: Hashable, value: "Value") -> "Value":
        if len(self.fields) >= _MOST_FIELDS:
            return self.with_entry(CLEAN, value)
        return replace(self, fields={**self.fields, key: _shallow(value)})


CLEAN = Value()
EMPTY_MAPPING = Value(shape=Shape.MAPPING)


def from_origin(origin: Origin, *steps: Place) -> Value:
    return Value((Taint(origin, ANY_HARM, steps),))


def distinct(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    """The first way in which each came. Harmless ones are the first to go if there are many."""
    found: dict[Hashable, Taint] = {}
    for taint in taints:
        found.setdefault((taint.origin, taint.harms), taint)
    return tuple(islice(sorted(found.values(), key=lambda taint: not taint.harms), _MOST_TAINTS))


def mixed(*values: Value) -> Value:
    """Something that is made from all of them."""
    taints = distinct(taint for value in values for taint in value.taints)
    return Value(taints) if taints else CLEAN


def record(fields: Mapping[Hashable, Value], rest: Value = CLEAN) -> Value:
    if len(fields) > _MOST_FIELDS:
        return mixed(rest, *fields.values())
    return Value(rest.taints, {key: _shallow(value) for key, value in fields.items()})


def rows(*columns: Value) -> Value:
    return replace(record(dict(enumerate(columns))), shape=Shape.ROWS)


def either(values: Iterable[Value]) -> Value:
    """Something that is one of them."""
    result, *others = list(values) or [CLEAN]
    for other in others:
        if other is not result:
            result = _one_of(result, other)
    return result


def ruled_out(value: Value, harms: Iterable[Harm] = ANY_HARM) -> Facts:
    return frozenset((taint.origin, harm) for harm in harms for taint in value.taints)


def implied(value: Value, truth: bool) -> Facts | None:
    """What follows from a condition. An empty value can do no harm."""
    return value.if_true if truth else both(value.if_false, ruled_out(value))


def both(first: Facts | None, second: Facts | None) -> Facts | None:
    return None if first is None or second is None else first | second


def common(first: Facts | None, second: Facts | None) -> Facts | None:
    return second if first is None else first if second is None else first & second


def _one_of(first: Value, second: Value) -> Value:
    def field_of(value: Value, key: Hashable) -> Value:
        return value.fields.get(key) or value.part(key)

    keys = dict.fromkeys([*first.fields, *second.fields])
    fields = {key: either([field_of(first, key), field_of(second, key)]) for key in keys}
    # The literal text of the more telling one stands for both.
    texts = sorted((first.text, second.text), key=lambda text: len(text.strip(UNKNOWN)))
    return replace(
        record(fields, Value(distinct(first.loose + second.loose))),
        text=texts[-1],
        shape=(first.shape | second.shape)
        & ~(Shape.MAPPING if first.loose or second.loose else Shape.PLAIN),
        made_by=first.made_by or second.made_by,
        if_true=common(first.if_true, second.if_true),
        if_false=common(first.if_false, second.if_false),
    )


def _shallow(value: Value) -> Value:
    is_deep = any(each.fields for each in value.fields.values())
    return mixed(value) if is_deep else value


def _narrowed(taint: Taint, key: Hashable) -> Taint:
    keys = (*taint.origin.keys, key)[:_MOST_KEYS]
    return taint._replace(origin=taint.origin._replace(keys=keys))
