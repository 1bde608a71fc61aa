"""One side's functions, each followed as often as it is given different request data."""

from collections import Counter
from dataclasses import replace

from nitless.graders.flow.program import Definition, Program
from nitless.graders.flow.sources import Sources
from nitless.graders.flow.summaries import Summary
from nitless.graders.flow.values import CLEAN, Origin, Value, from_origin
from nitless.graders.flow.walking import Walk
from nitless.graders.trees import Function, parameters_of

_DEEPEST_CALL = 10
# After this many sets of tracked parameters, a function is followed once more, with them all.
_MOST_VARIANTS = 6


class Analysis:
    def __init__(self, program: Program) -> None:
        self.program, self.sources = program, Sources(program)
        self._summaries: dict[tuple[Definition, frozenset[str]], Summary] = {}
        self._variants: Counter[Definition] = Counter()
        self._constants: dict[Definition, Value] = {}
        self._running: list[Definition] = []

    def summary(self, function: Definition, tracked: frozenset[str]) -> Summary | None:
        """With nothing tracked, what it does when the framework calls it. None if it recurses."""
        node = function.node
        if not isinstance(node, Function):
            return None
        is_known = (function, tracked) in self._summaries
        if tracked and not is_known and self._variants[function] >= _MOST_VARIANTS:
            tracked = frozenset(each.arg for each in parameters_of(node))
        if (function, tracked) not in self._summaries:
            if function in self._running or len(self._running) >= _DEEPEST_CALL:
                return None
            self._variants[function] += 1
            self._summaries[function, tracked] = self.walk(function, node, tracked)[1]
        return self._summaries[function, tracked]

    def walk(
        self, function: Definition, node: Function, tracked: frozenset[str]
    ) -> tuple[Walk, Summary]:
        parameters = self.sources.parameters(function, node)
        for name in tracked:
            passed = from_origin(Origin(name, is_parameter=True))
            parameters[name] = replace(parameters[name], loose=passed.loose)
        walk = Walk(function, self)
        self._running.append(function)
        try:
            return walk, walk.summarise(node, parameters)
        finally:
            self._running.pop()

    def constant(self, name: Definition) -> Value:
        """Other code may change it, so nothing follows from its being true or false."""
        if name not in self._constants:
            self._constants[name] = CLEAN
            if (node := name.module.constants.get(name.name)) and len(
                self._running
            ) < _DEEPEST_CALL:
                self._running.append(name)
                try:
                    value = Walk(name, self).value(node)
                finally:
                    self._running.pop()
                self._constants[name] = replace(value, if_true=frozenset(), if_false=frozenset())
        return self._constants[name]
