"""What proofs do to a review: which findings are tested, and what becomes of each."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Self

from nitless.agents.failures import ModelError
from nitless.agents.memory import Claim, Memory, Witness
from nitless.agents.recall import keys_holding, path_of
from nitless.agents.sources import Sources
from nitless.change.model import Change
from nitless.change.secrets import masked
from nitless.config import Settings
from nitless.finding import (
    MODEL,
    Category,
    Check,
    Finding,
    Progress,
    Proof,
    Reason,
    Suggestion,
    Verdict,
)
from nitless.proofs.environment import Environment
from nitless.proofs.judging import Showing
from nitless.proofs.lab import HASH_SEEDS, Lab, open_lab
from nitless.proofs.proving import Proving, Tried
from nitless.review.entry import Entry
from nitless.review.selection import ranked
from nitless.sandbox.bubblewrap import NoSandboxError

_RUNS = f"{len(HASH_SEEDS)} runs each"
_FAILING = (Showing.REGRESSION, Showing.NEW_FAULT)


@contextmanager
def lab_if_any(
    environment: Environment | None, change: Change, progress: Progress
) -> Iterator[tuple[Lab | None, str | None]]:
    """The lab, if proofs are on; or else why there is none, if that is a failure."""
    lab, problem = None, None
    with ExitStack() as stack:
        try:
            if environment:
                lab = stack.enter_context(open_lab(environment, change, progress))
        except NoSandboxError as error:
            problem = str(error)
        yield lab, problem


def worth_proving(entries: Sequence[Entry], sources: Sources) -> list[Finding]:
    """The model's findings that would open threads: first those that it is sure of."""
    files = sources.change.by_path

    def having(reason: Reason | None) -> list[Finding]:
        findings = (e.finding for e in entries if e.is_claimed and e.withheld == reason)
        return ranked(
            f
            for f in findings
            if f.inline and f.path in files and files[f.path].is_python and sources.can_show(f.path)
        )

    return [*having(None), *having(Reason.LOW_CONFIDENCE), *having(Reason.REFUTED)]


@dataclass(frozen=True)
class Evidence:
    """What tests have shown, in this review or, where none ran, in the last."""

    sources: Sources
    settings: Settings
    memory: Memory
    proving: Proving = field(default_factory=Proving)
    python: str = ""
    # The fingerprints of findings in new code whose test passes with a fix.
    mendable: Collection[str] = ()

    @property
    def errors(self) -> Sequence[ModelError]:
        return self.proving.errors

    @property
    def failing(self) -> dict[str, Witness]:
        """The tests that a fix must make pass."""
        return {
            name: tried.witness
            for name, tried in self.proving.tried.items()
            if tried and tried.judgement.showing in _FAILING
        }

    def with_fixes(self, suggestions: Mapping[Finding, Suggestion]) -> Self:
        mendable = {f.fingerprint for f, fix in suggestions.items() if Check.PROOF in fix.checks}
        return replace(self, mendable=mendable)

    def weighed(self, claims: Sequence[Claim]) -> list[Claim]:
        """Without those that are mended. Those that are reproduced are no longer in doubt."""
        return [
            claim.model_copy(update={"is_sure": True})
            if self._is_reproduced(claim.fingerprint)
            else claim
            for claim in claims
            if not self.is_mended(claim)
        ]

    def is_mended(self, claim: Claim) -> bool:
        """Whether the test that reproduced it at an earlier head now passes."""
        tried = self.proving.tried.get(claim.fingerprint)
        return bool(
            tried
            and tried.judgement.showing == Showing.PASSES
            and tried.witness.reproduced_at not in ("", self._head)
            and claim.category != Category.SECURITY
        )

    def applied_to(self, entry: Entry) -> Entry:
        finding = entry.finding
        if not (proof := self._proof(finding)):
            return entry
        is_open = entry.withheld in (None, Reason.LOW_CONFIDENCE)
        is_refuted = proof.verdict == Verdict.REFUTED and self._can_be_refuted(finding) and is_open
        withheld = Reason.REFUTED if is_refuted else entry.withheld
        return replace(entry, finding=replace(finding, proof=proof), withheld=withheld)

    def noted_in(self, memory: Memory, findings: Sequence[Finding]) -> Memory:
        """`findings` are all that the review has, withheld or not."""
        mended = [claim for claim in memory.claims if self.is_mended(claim)]
        claims = self.weighed(memory.claims)
        # A revert of the mending must have these read again.
        passages = [each for claim in mended for each in self.sources.passages(path_of(claim))]
        watched = {*memory.mended, *keys_holding(mended, passages)}
        known = self.memory.tests
        tests = {c.fingerprint: known[c.fingerprint] for c in claims if c.fingerprint in known}
        for finding in findings:
            name = finding.fingerprint
            if name in self.proving.tried:
                tried = self.proving.tried[name]
                tests[name] = self._noted(tried, finding) if tried else None
            elif name in known:
                # With no proof in this review, it stands again.
                test, is_back = known[name], not finding.proof
                tests[name] = test and test.model_copy(update={"refuted_on": ""} if is_back else {})
        in_order = tuple(key for key in memory.read if key in watched)
        facts = {"claims": tuple(claims), "tests": tests}
        return memory.model_copy(update=facts | ({"mended": in_order} if mended else {}))

    @property
    def _head(self) -> str:
        revisions = self.sources.change.revisions
        return revisions.working_tree or revisions.head

    @cached_property
    def _version(self) -> str:
        """Of the Python code, as an edit to any of it can change a test's result."""
        change = self.sources.change
        blobs = " ".join(change.head_entries[path].oid for path in sorted(change.python_paths))
        return sha256(blobs.encode()).hexdigest()[:16]

    def _can_be_refuted(self, finding: Finding) -> bool:
        """Reviewed code can tell that it is being tested, and so could talk a finding away."""
        if finding.source != MODEL or finding.category == Category.SECURITY:
            return False
        name = finding.fingerprint
        was_refuted = (known := self.memory.tests.get(name)) and known.refuted_on
        was_sure = any(claim.is_sure and claim.fingerprint == name for claim in self.memory.claims)
        # Only a collaborator's dismissal turns a red check green.
        blocks = self.settings.blocks(finding.severity, finding.path)
        return bool(was_refuted) or not (was_sure and blocks)

    def _is_reproduced(self, name: str) -> bool:
        tried = self.proving.tried.get(name)
        is_regression = tried and tried.judgement.showing == Showing.REGRESSION
        return bool(is_regression or (tried and name in self.mendable))

    def _noted(self, tried: Tried, finding: Finding) -> Witness:
        verdict = finding.proof.verdict if finding.proof else None
        is_refuted = verdict == Verdict.REFUTED and self._can_be_refuted(finding)
        facts = {"refuted_on": self._version if is_refuted else ""}
        if verdict == Verdict.REPRODUCED:
            facts["reproduced_at"] = self._head
        return tried.witness.model_copy(update=facts)

    def _proof(self, finding: Finding) -> Proof | None:
        name = finding.fingerprint
        if name in self.proving.tried:
            tried = self.proving.tried[name]
            if not tried:
                return Proof(verdict=Verdict.UNTESTED, detail="The model wrote no test for it.")
            return self._shown_by(tried, name)
        # Or a review that may run no code would bring back what was refuted.
        known = self.memory.tests.get(name)
        if known and known.refuted_on == self._version:
            detail = "A test written to show it passed in an earlier review of this code."
            test = masked(known.code)
            return Proof(verdict=Verdict.REFUTED, test=test, passes="head", detail=detail)
        return None

    def _shown_by(self, tried: Tried, name: str) -> Proof:
        judgement, runs = tried.judgement, f"({_RUNS}, Python {self.python})"
        proof = Proof(
            verdict=Verdict.INCONCLUSIVE,
            test=masked(tried.witness.code),
            failure=judgement.run.failure,
            detail=f"A test was written, but proves nothing, as {judgement.flaw}.",
        )
        if judgement.showing == Showing.REGRESSION:
            detail = f"Reproduced: the test fails with this change and passes without it {runs}."
            return replace(proof, verdict=Verdict.REPRODUCED, passes="base", detail=detail)
        if judgement.showing == Showing.NEW_FAULT and name in self.mendable:
            detail = f"Reproduced: the test fails on this new code and passes with the fix {runs}."
            return replace(proof, verdict=Verdict.REPRODUCED, passes="fix", detail=detail)
        if judgement.showing == Showing.NEW_FAULT:
            detail = "A test fails on this new code, but proves nothing, as no fix made it pass."
            return replace(proof, detail=detail)
        if judgement.showing == Showing.PASSES and tried.witness.reproduced_at == self._head:
            return replace(proof, detail="A test that failed on this same code now passes.")
        if judgement.showing == Showing.PASSES:
            detail = "A test written to show it runs the flagged lines, and passes."
            return replace(proof, verdict=Verdict.REFUTED, passes="head", detail=detail)
        return proof
