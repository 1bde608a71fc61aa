"""The fix agent: it asks for candidate fixes for findings from any source, in one round."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import BaseModel

from nitless.agents.client import Model
from nitless.agents.excerpts import context_of, numbered
from nitless.agents.failures import ModelError
from nitless.agents.memory import LONGEST_TEXT, Rewrite, Witness
from nitless.agents.prompt import Prompt, instructions, quoted, section
from nitless.agents.sources import Sources
from nitless.finding import Finding

_MOST_CANDIDATES = 3
# Their candidates must fit in one reply.
_FINDINGS_PER_CALL = 4
_MOST_IMPORT_LINES = 60
_LONGEST_DESCRIPTION = 1500


class Draft(BaseModel):
    start_line: int
    line: int
    replaces: str
    replacement: str

    @property
    def rewrite(self) -> Rewrite:
        return Rewrite(replaces=self.replaces, replacement=self.replacement)


class _Fix(BaseModel):
    id: int
    candidates: list[Draft]


class Fixes(BaseModel):
    fixes: list[_Fix]


def draft_fixes(
    model: Model, findings: Sequence[Finding], sources: Sources, tests: Mapping[str, Witness] = {}
) -> dict[Finding, list[Draft] | ModelError]:
    """`tests` are by fingerprint."""
    is_tested = any(finding.fingerprint in tests for finding in findings)
    system = instructions("fix", "fix-tested") if is_tested else instructions("fix")
    groups = list(_groups(findings, sources, tests, model.endpoint.prompt_characters - len(system)))
    prompts = [Prompt(system, "".join(group.values())) for group in groups]
    drafts: dict[Finding, list[Draft] | ModelError] = {}
    for group, reply in zip(groups, model.ask(prompts, Fixes), strict=True):
        for number, finding in enumerate(group, 1):
            if isinstance(reply, ModelError):
                drafts[finding] = reply
            else:
                own = [each for fix in reply.fixes if fix.id == number for each in fix.candidates]
                drafts[finding] = own[:_MOST_CANDIDATES]
    return drafts


def _groups(
    findings: Sequence[Finding], sources: Sources, tests: Mapping[str, Witness], room: int
) -> Iterator[dict[Finding, str]]:
    """Each call's findings, with their part of its prompt. One too large for any is left out."""
    group: dict[Finding, str] = {}
    for finding in sorted(findings, key=lambda each: each.place):
        test = tests.get(finding.fingerprint)
        if (size := len(_described(finding, 1, sources, test))) > room:
            continue
        if len(group) == _FINDINGS_PER_CALL or sum(map(len, group.values())) + size > room:
            yield group
            group = {}
        group[finding] = _described(finding, len(group) + 1, sources, test)
    if group:
        yield group


def _described(finding: Finding, number: int, sources: Sources, test: Witness | None) -> str:
    file = sources.change.by_path[finding.path]
    around = context_of(file.new, range(finding.start_line, finding.line + 1))
    passages = [
        passage for passage in sources.passages(finding.path) if not around.isdisjoint(passage.span)
    ]
    parts = [
        quoted(f"{finding.message} {finding.explanation}", _LONGEST_DESCRIPTION),
        numbered(file.new, around.union(file.new.import_lines[:_MOST_IMPORT_LINES]), passages),
    ]
    for path, line in ((place.path, place.line) for place in finding.related[:2]):
        if sources.can_show(path) and not (path == finding.path and line in around):
            source = sources.read(path)
            code = numbered(source, context_of(source, range(line, line + 1), reach=4))
            parts.append(section("affected", code, path=path).rstrip())
    if test:
        parts.append(section("test", quoted(test.code, LONGEST_TEXT)).rstrip())
    flagged = f"{finding.start_line}-{finding.line}"
    return section("defect", "\n".join(parts), id=number, path=finding.path, flagged=flagged)
