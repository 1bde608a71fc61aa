"""Whether what a dangerous call is given is request data that has been made safe."""

import ast
from collections import defaultdict
from functools import lru_cache

from nitless.change.outline import Statement
from nitless.change.source import Source
from nitless.graders.fault import Fault
from nitless.graders.flow.analysis import Analysis
from nitless.graders.flow.program import Definition, Program
from nitless.graders.flow.sources import has_web_sign
from nitless.graders.flow.values import Harm
from nitless.graders.injection.pasting import Pasted
from nitless.graders.trees import tree_of

# By line and code, the harms that the request data in an expression can still do.
_Harms = dict[tuple[int, str], set[Harm]]


def is_vetted(pasted: Pasted, fault: Fault, harm: Harm) -> bool:
    if not (analysis := _analysis(fault.path, fault.source)):
        return False
    harms = _harms_in(analysis, fault.path, fault.statement.symbol)

    def left(node: ast.expr, statement: Statement) -> list[set[Harm]]:
        keys = ((line, ast.dump(node)) for line in statement.lines)
        return [harms[key] for key in keys if key in harms]

    # A variable may also hold text of unknown origin, so each piece must be the request's.
    at_call, at_origin = left(pasted.written, fault.statement), left(pasted.node, pasted.statement)
    return bool(at_call and at_origin) and not any(harm in each for each in at_call)


@lru_cache(maxsize=2)
def _analysis(path: str, source: Source) -> Analysis | None:
    if not has_web_sign(source.content) or not (tree := tree_of(source)):
        return None
    program = Program(None)
    program.add(path, tree)
    return Analysis(program)


@lru_cache(maxsize=2)
def _harms_in(analysis: Analysis, path: str, symbol: str) -> _Harms:
    module = analysis.program.module(path)
    if not module or not (node := module.tree.functions.get(symbol)):
        return {}
    walk, _ = analysis.walk(Definition(module, symbol), node, frozenset())
    harms: _Harms = defaultdict(set)
    for expression, (value, facts) in walk.seen.items():
        for taint in value.given(facts).taints:
            harms[module.place(expression).line, ast.dump(expression)] |= taint.harms
    return harms
