"""Type checks on request bodies, which GitHub makes before it looks at their meaning."""

from collections.abc import Collection
from typing import Any

from ..anchors import Placement
from ..wire import ApiError

_SIDES = ("LEFT", "RIGHT")
_TYPE_NAMES = {str: "a string", int: "an integer", list: "an array", dict: "an object"}


class Fields:
    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise _invalid(f"{values!r} is not an object.")
        self._values = values

    def optional(self, name: str, kind: type = str, among: Collection[str] = ()) -> Any:
        """An explicit null is a wrong type, not an absent value."""
        if name not in self._values:
            return None
        value = self._values[name]
        if type(value) is not kind:
            raise _invalid(f"For 'properties/{name}', {value!r} is not {_TYPE_NAMES[kind]}.")
        if among and value not in among:
            raise _invalid(f"{value} is not a member of {list(among)}.")
        return value

    def required(self, name: str, kind: type = str, among: Collection[str] = ()) -> Any:
        if name not in self._values:
            raise _invalid(f'"{name}" wasn\'t supplied.')
        return self.optional(name, kind, among)

    def at_most(self, limit: int, name: str, kind: type = str) -> Any:
        value = self.optional(name, kind)
        if value is not None and len(value) > limit:
            unit = "characters" if kind is str else "items"
            raise _invalid(f"Only {limit} {unit} are allowed; {len(value)} were supplied.")
        return value

    def placement(self, whole_file: bool = False) -> Placement:
        return Placement(
            path=self.required("path"),
            line=self.optional("line", int),
            side=self.optional("side", among=_SIDES) or "RIGHT",
            start_line=self.optional("start_line", int),
            start_side=self.optional("start_side", among=_SIDES),
            position=self.optional("position", int),
            whole_file=whole_file,
        )


def _invalid(reason: str) -> ApiError:
    return ApiError(422, f"Invalid request.\n\n{reason}")
