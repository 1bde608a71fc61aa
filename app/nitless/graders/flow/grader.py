"""An alert for each call in which request data sets off towards a sink.

The alert is in the function that has the data, not in the helper that has the sink. So a new
caller of an old helper is a new fault, and moving the sink into a helper is none.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from nitless.change.source import is_test
from nitless.graders.flow.analysis import Analysis
from nitless.graders.flow.program import Definition, Module, Program
from nitless.graders.flow.sources import has_web_sign
from nitless.graders.flow.summaries import Hit
from nitless.graders.flow.values import Origin
from nitless.graders.flow.wording import message_for
from nitless.graders.grader import Alert, Grading
from nitless.graders.injection.appending import appended_sql, may_append_sql
from nitless.graders.trees import Tree, alert_at, grade_trees
from nitless.sandbox.workspace import Workspace


def grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    contents = ((path, workspace.read(path)) for path in paths if not is_test(path))
    signs = {path: (has_web_sign(text), may_append_sql(text)) for path, text in contents}
    analysis = Analysis(Program(workspace))

    def check(path: str, tree: Tree) -> Iterator[Alert]:
        is_web, has_sql = signs[path]
        if is_web:
            yield from flows_in(analysis.program.add(path, tree), analysis)
        if has_sql:
            yield from appended_sql(path, tree)

    return grade_trees(workspace, [path for path in signs if any(signs[path])], codes, check)


def flows_in(module: Module, analysis: Analysis) -> Iterator[Alert]:
    by_statement: dict[object, list[Hit]] = defaultdict(list)
    for name in module.tree.functions:
        summary = analysis.summary(Definition(module, name), frozenset())
        for hit in summary.hits if summary else ():
            statement = module.tree.source.statement_at(module.place(hit.call).line)
            by_statement[hit.harm, statement.lines].append(hit)
    for hits in by_statement.values():
        first = hits[0]
        sources = list(dict.fromkeys(hit.taint.origin.name for hit in hits))
        ways = {(_named_part(hit.taint.origin), hit.taint.steps[-1]) for hit in hits}
        steps = dict.fromkeys(step for hit in hits for step in hit.taint.steps[:-1])
        sinks = dict.fromkeys(hit.taint.steps[-1] for hit in hits)
        path = [*(step for step in steps if step not in sinks), *sinks]
        message = message_for(sources, first.sink, len(ways))
        yield alert_at(first.call, f"flow/{first.harm}", module.path, message, path)


def _named_part(origin: Origin) -> tuple[object, ...]:
    """Cutting the same data into more pieces makes no more ways."""
    return origin.name, *takewhile(lambda key: str(key)[:1] != "<" and key, origin.keys)
