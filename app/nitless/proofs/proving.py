"""From findings to proofs: ask for a test or recall one, run it, and ask once more if need be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nitless.agents.client import Model
from nitless.agents.failures import ModelError
from nitless.agents.memory import Witness
from nitless.agents.proof import Request, draft_tests
from nitless.agents.sources import Sources
from nitless.finding import Finding
from nitless.proofs.flagged import Flagged
from nitless.proofs.judging import Judgement, Showing, judge
from nitless.proofs.lab import CannotRunError, Lab

MOST_FINDINGS = 10
_SHARE_FOR_FIXES = 1 / 3


@dataclass(frozen=True)
class Tried:
    witness: Witness
    judgement: Judgement


@dataclass
class Proving:
    # By fingerprint; None where the model gave no test.
    tried: dict[str, Tried | None] = field(default_factory=dict)
    were_run: set[str] = field(default_factory=set)
    errors: list[ModelError] = field(default_factory=list)


@dataclass(frozen=True)
class Prover:
    lab: Lab
    sources: Sources
    model: Model | None
    remembered: Mapping[str, Witness | None]

    def prove(self, findings: Sequence[Finding]) -> Proving:
        """`findings` are ranked, and on changed Python files."""
        findings, result = findings[:MOST_FINDINGS], Proving()
        unasked = [f for f in findings if f.fingerprint not in self.remembered]
        witnesses = {**self.remembered, **self._ask(list(map(self._request, unasked)), result)}
        with self.lab.keeping_back(_SHARE_FOR_FIXES):
            self._try_all(findings, witnesses, result)
            retries = [
                self._request(finding, tried)
                for finding in findings
                if (tried := result.tried.get(finding.fingerprint))
                and tried.judgement.showing == Showing.UNSOUND
                and not tried.witness.is_final
            ]
            second: dict[str, Witness | None] = {}
            for name, witness in self._ask(retries, result).items():
                if witness:
                    second[name] = _final(witness)
                elif first := result.tried[name]:
                    result.tried[name] = Tried(_final(first.witness), first.judgement)
            self._try_all(findings, second, result)
        return result

    def _request(self, finding: Finding, earlier: Tried | None = None) -> Request:
        modules = self.lab.head.modules_of(finding.path)
        if not earlier:
            return Request(finding, modules)
        judgement = earlier.judgement
        outcome = f"It proves nothing, as {judgement.flaw}.\n{judgement.run.traceback}"
        return Request(finding, modules, earlier.witness, outcome)

    def _ask(self, requests: Sequence[Request], result: Proving) -> dict[str, Witness | None]:
        if not self.model or not requests:
            return {}
        answers, witnesses = draft_tests(self.model, requests, self.sources, self.lab.version), {}
        for request, answer in zip(requests, answers, strict=True):
            if isinstance(answer, ModelError):
                result.errors.append(answer)
            else:
                witnesses[request.finding.fingerprint] = answer
        return witnesses

    def _try_all(
        self, findings: Sequence[Finding], witnesses: Mapping[str, Witness | None], result: Proving
    ) -> None:
        for finding in findings:
            name, runs = finding.fingerprint, self.lab.runs
            if witness := witnesses.get(name):
                result.tried[name] = Tried(witness, self._judge(finding, witness))
            elif name in witnesses:
                result.tried[name] = None
            if self.lab.runs > runs:
                result.were_run.add(name)

    def _judge(self, finding: Finding, witness: Witness) -> Judgement:
        lab, file = self.lab, self.sources.change.by_path[finding.path]
        head = lab.run_test(lab.head, finding.path, witness.code)
        base = lab.run_test(lab.base, finding.path, witness.code)
        own_modules = lab.head.own_modules | lab.base.own_modules
        try:
            return judge(witness, Flagged.of(finding, file), own_modules, head, base)
        except CannotRunError as error:
            return Judgement(Showing.BLOCKED, str(error))


def _final(witness: Witness) -> Witness:
    return witness.model_copy(update={"is_final": True})
