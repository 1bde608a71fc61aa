"""What is known at one point of a function."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from nitless.graders.flow.values import Facts, Value, both, common, either

# Each branch copies these, so without limits a huge function would take quadratic time.
_MOST_VARIABLES = 300
_MOST_FACTS = 2000


@dataclass
class State:
    variables: dict[str, Value] = field(default_factory=dict)
    # None where the code cannot be reached.
    facts: Facts | None = frozenset()

    @property
    def is_live(self) -> bool:
        return self.facts is not None

    def set(self, name: str, value: Value) -> None:
        self.variables.pop(name, None)
        self.variables[name] = value
        if len(self.variables) > _MOST_VARIABLES:
            del self.variables[next(iter(self.variables))]

    def learn(self, facts: Facts | None) -> None:
        if facts is None or len(self.facts or ()) < _MOST_FACTS:
            self.facts = both(self.facts, facts)

    def branch(self, facts: Facts | None = frozenset()) -> "State":
        state = State(dict(self.variables), self.facts)
        state.learn(facts)
        return state


def joined(states: Iterable[State]) -> State:
    """Where branches meet. A check that only one of them made stays with that one's values."""
    live = [state for state in states if state.facts is not None]
    if len(live) == 1:
        return live[0].branch()
    result = State(facts=None)
    for state in live:
        result.facts = common(result.facts, state.facts)
    own = [(s.variables, (s.facts or frozenset()) - (result.facts or frozenset())) for s in live]
    for name in dict.fromkeys(name for state in live for name in state.variables):
        held = [(variables[name], facts) for variables, facts in own if name in variables]
        if all(value is held[0][0] for value, _ in held) and not all(facts for _, facts in held):
            result.set(name, held[0][0])
        else:
            result.set(name, either(value.given(facts) for value, facts in held))
    return result
