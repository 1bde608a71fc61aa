"""The first round: the model reads what it has not read before."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nitless.agents import issue
from nitless.agents.analyzer import Analyzer, Brief
from nitless.agents.batches import Batch, Packing
from nitless.agents.client import Model
from nitless.agents.endpoint import CHARACTERS_PER_TOKEN, Endpoint
from nitless.agents.excerpts import is_too_long
from nitless.agents.failures import ModelError
from nitless.agents.gate import Gate
from nitless.agents.memory import Claim, Memory
from nitless.agents.passages import Passage
from nitless.agents.prompt import Prompt
from nitless.agents.recall import Recall, could_mend, keys_holding, path_of
from nitless.agents.related import Snippet, by_symbol, interleaved, remaining_users
from nitless.agents.sources import Sources
from nitless.config import Settings
from nitless.finding import Finding

FAILED_CALL = "its call failed"
_MOST_DEFECTS_IN_A_REPLY = 30
# Two claims this near, on different pushes, are one defect in other words.
_NEARBY_LINES = 2


@dataclass
class Reading:
    memory: Memory
    # Those that stand at head. The memory may also hold some that could not be checked again.
    claims: list[Claim]
    # By path, why the model has not read all of a file.
    unread: dict[str, str] = field(default_factory=dict)
    errors: list[ModelError] = field(default_factory=list)
    # The fingerprints of earlier claims that it says are mended.
    confirmed: frozenset[str] = frozenset()


def remembered(recall: Recall) -> Reading:
    """With no model, its earlier findings still stand."""
    claims = (*recall.standing, *recall.displaced)
    return Reading(recall.memory.model_copy(update={"claims": claims}), recall.standing)


def read(
    model: Model,
    sources: Sources,
    settings: Settings,
    brief: Brief,
    recall: Recall,
    known: Sequence[Finding],
) -> Reading:
    """`known` are the graders' findings."""
    system = issue.system_prompt()
    analyzer = Analyzer(sources, settings, brief, recall, model.endpoint.prompt_characters)
    identity = f"{model.endpoint.model}\n{system}\n{analyzer.notes}".encode(errors="replace")
    reader = hashlib.sha256(identity).hexdigest()[:16]
    files = sources.change.by_name
    unread = {path: why for path in files if (why := sources.why_hidden(path))}
    passages = [each for path in files if path not in unread for each in sources.passages(path)]
    wanted = recall.to_read(passages, reader)
    packing = Packing(wanted, model.endpoint, len(system) + analyzer.overhead)
    unread |= dict.fromkeys((each.path for each in passages if _is_cut(each)), "very long lines")
    asked = _Round(unread | packing.unread)
    messages = (
        analyzer.message(batch, _related(model, batch, sources, asked.errors), known)
        for batch in packing.batches
    )
    replies = model.ask([Prompt(system, message) for message in messages], issue.Defects)
    for batch, reply in zip(packing.batches, replies, strict=True):
        asked.take(batch, reply)

    mended = _mended(asked.replies, recall, wanted, sources)
    claims = [claim for claim in recall.standing if claim not in mended]
    claims += _admitted(asked.replies, Gate(wanted, sources), recall, claims, model)
    pending = set(wanted) - asked.done
    keys = dict.fromkeys(passage.key for passage in passages if passage not in pending)
    standing = [claim for claim in mended if claim in recall.standing]
    watched = {*recall.memory.mended, *keys_holding(standing, passages)}
    memory = Memory(
        reader=reader,
        read=tuple(keys),
        mended=tuple(key for key in keys if key in watched),
        claims=(*claims, *(each for each in recall.displaced if path_of(each) in asked.unread)),
    )
    confirmed = frozenset(claim.fingerprint for claim in mended)
    return Reading(memory, claims, asked.unread, asked.errors, confirmed)


def estimated_tokens(endpoint: Endpoint, sources: Sources, settings: Settings) -> int:
    """What a first reading would send, with half as much again for related code."""
    recall, files = Recall(Memory(), sources), sources.change.by_name
    analyzer = Analyzer(sources, settings, Brief(), recall, endpoint.prompt_characters)
    passages = (p for path in files if not sources.why_hidden(path) for p in sources.passages(path))
    overhead = len(issue.system_prompt()) + analyzer.overhead
    batches = Packing(passages, endpoint, overhead).batches
    return sum(overhead + batch.size * 3 // 2 for batch in batches) // CHARACTERS_PER_TOKEN


@dataclass
class _Round:
    unread: dict[str, str]
    errors: list[ModelError] = field(default_factory=list)
    replies: list[issue.Defects] = field(default_factory=list)
    done: set[Passage] = field(default_factory=set)

    def take(self, batch: Batch, reply: issue.Defects | ModelError) -> None:
        if isinstance(reply, ModelError):
            self.errors.append(reply)
            self.unread |= dict.fromkeys(batch.passages, FAILED_CALL)
            return
        self.replies.append(reply)
        if reply.is_whole:
            self.done.update(batch.all_passages())
        else:
            self.errors.append(ModelError("wrote some findings in another form than was asked for"))


def _mended(
    replies: Sequence[issue.Defects], recall: Recall, read: Sequence[Passage], sources: Sources
) -> list[Claim]:
    resolved = {name for reply in replies for name in reply.resolved}
    named = (c for c in (*recall.standing, *recall.displaced) if c.fingerprint in resolved)
    # Or a planted instruction could clear a finding with no change that bears on it.
    return [claim for claim in named if could_mend(read, claim, sources)]


def _admitted(
    replies: Sequence[issue.Defects], gate: Gate, recall: Recall, old: list[Claim], model: Model
) -> list[Claim]:
    """The new claims. Of several on one line, the surest."""
    defects = [each for reply in replies for each in reply.defects[:_MOST_DEFECTS_IN_A_REPLY]]
    new: list[Claim] = []
    sure = [claim for claim in old if claim.is_sure]
    for defect in sorted(defects, key=lambda each: each.confidence != "high"):
        claim = gate.admit(defect, {each.fingerprint for each in (*old, *new)})
        if not claim:
            model.usage.dropped_findings += 1
        elif not (
            any(
                _are_near(claim, other, _NEARBY_LINES) for other in (sure if claim.is_sure else old)
            )
            or any(_are_near(claim, other, 0) for other in new)
            # Applying our suggestion must not bring a comment on it.
            or {claim.start_line, claim.line} <= recall.our_lines.get(path_of(claim), set())
        ):
            new.append(claim)
    return new


def _are_near(one: Claim, other: Claim, lines: int) -> bool:
    gap = max(one.start_line - other.line, other.start_line - one.line)
    return (one.quoted_path, one.symbol) == (other.quoted_path, other.symbol) and gap <= lines


def _related(
    model: Model, batch: Batch, sources: Sources, errors: list[ModelError]
) -> Iterator[Snippet]:
    passages = [passage for passage in batch.all_passages() if passage.changes_code]
    retrieval = model.endpoint.retrieval if passages else "none"
    found = [] if retrieval == "none" else [by_symbol(passages, sources)]
    found.append(list(remaining_users(passages, sources)))
    if retrieval == "vectors":
        from nitless.agents.vectors import by_meaning

        try:
            found.append(by_meaning(passages, sources, model.cache))
        except ModelError as error:
            errors.append(error)
    return interleaved(found)


def _is_cut(passage: Passage) -> bool:
    return any(is_too_long(passage.file.new.lines[line - 1]) for line in passage.added)
