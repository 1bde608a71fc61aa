"""The loop itself. It changes no file."""

from dataclasses import dataclass, field, replace

from nitless.agents import repair
from nitless.agents.client import Model
from nitless.agents.failures import ModelError
from nitless.agents.repair import Attempt, Proposal, Tests
from nitless.change.source import Source
from nitless.debug import candidates
from nitless.debug.briefing import case_of
from nitless.debug.candidates import Candidate, UnfitError
from nitless.debug.failure import Failure, Stage
from nitless.debug.hiding import Edit
from nitless.debug.program import diff_between
from nitless.debug.remembering import FixCache
from nitless.debug.result import Round, Scored
from nitless.debug.running import Lint, Runs, Trial
from nitless.debug.steps import Mood, Step, Watcher
from nitless.debug.writing import TestWriter

_NO_MODEL = "No model is set, and the fix cache does not know this fault; set NITLESS_MODEL."


@dataclass
class Course:
    """How far the repair has got."""

    now: Trial
    # How the program failed as the user wrote it.
    first: Failure | None
    tests: Tests | None = None
    rounds: list[Round] = field(default_factory=list)
    # The explanations of the edits that were applied.
    causes: list[str] = field(default_factory=list)
    cache_hit: bool = False
    # Why it stopped short, and the model's failure if that was why.
    obstacle: str | None = None
    model_error: ModelError | None = None


class Loop:
    def __init__(self, runs: Runs, model: Model | None, cache: FixCache, watch: Watcher) -> None:
        self._runs, self._model, self._cache, self._watch = runs, model, cache, watch
        self._program, self._name = runs.program, runs.program.path.name
        self._lints: list[Lint] = []
        self._attempts: list[Attempt] = []
        self._seen: set[str] = set()
        self._writer = model and TestWriter(runs, model, watch)
        # The version that the model's tests first judged, and the causes mended by then.
        self._untested: tuple[Trial, list[str]] | None = None

    def run(self, max_iterations: int) -> Course:
        self._lint(self._program.source)
        self._watch(Step("Running it", Mood.BUSY))
        trial = self._runs.first_trial()
        self._course = course = Course(trial, trial.failure)
        self._show(trial)
        try:
            if not trial.failure:
                self._test_first()
            if course.first and not self._from_cache(course.first):
                while self._can_go_on(max_iterations):
                    self._round()
        except ModelError as error:
            course.model_error, course.obstacle = error, f"The model {error}."
        if not course.now.failure and not course.model_error and not course.cache_hit:
            self._remember()
        return course

    @property
    def _lacks_tests(self) -> bool:
        return self._runs.invocation.test is None and not self._untested

    def _can_go_on(self, max_iterations: int) -> bool:
        course = self._course
        if not (failure := course.now.failure) or course.obstacle:
            return False
        if failure.advice or not self._model:
            course.obstacle = failure.advice or _NO_MODEL
        elif len(course.rounds) >= max_iterations:
            course.obstacle = "No candidate worked in the rounds allowed; see --max-iter."
        return not course.obstacle

    def _test_first(self) -> None:
        """It runs, but is its answer right?"""
        course = self._course
        known = self._cache.tests_for(course.now.source)
        if self._lacks_tests and known:
            self._untested = course.now, []
            self._adopt(known, self._runs.with_tests(course.now, known))
        elif self._lacks_tests:
            self._write_tests()
        course.first = course.now.failure

    def _from_cache(self, failure: Failure) -> bool:
        course = self._course
        if not (known := self._cache.fix_for(failure)):
            self._watch(Step("The fix cache does not know this fault"))
            return False
        self._watch(Step("Running the fix from the cache", Mood.BUSY))
        fixed = course.now.source.holding(known.content)
        tests = course.tests or self._cache.tests_for(fixed)
        trial = self._runs.trial(fixed, tests)
        if trial.failure:
            self._watch(Step("The fix from the cache no longer works", Mood.BAD))
            return False
        candidate = Candidate("The fix from the cache", course.now.source, fixed, trial)
        self._watch(Step("Cause, from the cache", detail=known.explanation))
        self._record(failure, known.explanation, [candidate], candidate)
        course.now, course.tests, course.cache_hit = trial, tests, True
        course.causes.append(known.explanation)
        self._show(trial)
        return True

    def _round(self) -> None:
        course, before = self._course, self._course.now
        assert self._model and before.failure
        self._seen.add(before.failure.gist)
        self._watch(Step(f"Round {len(course.rounds) + 1}: asking for the cause", Mood.BUSY))
        case = case_of(self._runs, before, self._lints, course.tests)
        answer = repair.diagnose(self._model, case, self._attempts)
        self._watch(Step("Cause", detail=answer.cause))
        if answer.tests_are_wrong and course.tests and before.failure.stage == Stage.TESTS:
            self._replace_tests(answer.cause)
            return
        tried = [self._try(each, n) for n, each in enumerate(answer.candidates, 1)]
        winner = candidates.best(tried, before, self._seen, self._name)
        self._record(before.failure, answer.cause, tried, winner)
        if not winner:
            self._attempts += map(self._attempt, tried)
            course.obstacle = None if tried else f"The model sees no fix within {self._name}."
            return
        course.causes.append(answer.cause)
        self._apply(winner)
        if not course.now.failure and self._lacks_tests:
            self._write_tests()
            self._score_again(before, answer.cause, tried, winner)
        if course.now.failure:
            self._lint(course.now.source)

    def _try(self, proposal: Proposal, number: int) -> Candidate:
        self._watch(Step(f"Running candidate {number}", Mood.BUSY))
        now = self._course.now
        try:
            source = candidates.applied(proposal, now.source)
        except UnfitError as error:
            return Candidate(proposal.summary, now.source, objection=str(error))
        edit = Edit(now, source, self._program)
        if objection := edit.objection():
            return Candidate(proposal.summary, now.source, source, objection=objection)
        trial = self._runs.trial(source, self._course.tests)
        doubt = edit.doubt(trial)
        if doubt and not edit.is_judged:
            return Candidate(proposal.summary, now.source, source, objection=doubt)
        return Candidate(proposal.summary, now.source, source, trial, is_doubtful=bool(doubt))

    def _apply(self, winner: Candidate) -> None:
        """A fix that worked by luck shows when it is run again."""
        assert winner.source
        self._attempts.clear()
        self._watch(Step("Running it again", Mood.BUSY))
        self._course.now = self._runs.trial(winner.source, self._course.tests)
        self._show(self._course.now)

    def _score_again(
        self, before: Trial, cause: str, tried: list[Candidate], winner: Candidate
    ) -> None:
        """Now that there are tests, which another candidate may be the one to pass."""
        course = self._course
        if not course.now.is_tested or not before.failure:
            return
        self._watch(Step("Testing the other candidates", Mood.BUSY))
        rescored = [
            replace(each, trial=course.now)
            if each is winner
            else replace(each, trial=each.trial and self._runs.with_tests(each.trial, course.tests))
            for each in tried
        ]
        held = rescored[tried.index(winner)]
        better = max([held, *(c for c in rescored if c.works)], key=lambda c: c.merit)
        course.rounds.pop()
        self._record(before.failure, cause, rescored, better, held)
        if better is not held:
            self._apply(better)

    def _write_tests(self, earlier: Tests | None = None, complaint: str = "") -> None:
        course = self._course
        self._untested = course.now, list(course.causes)
        if not self._writer:
            self._watch(Step("No tests were written, as no model is set"))
        elif any(course.now.source.lines):
            self._adopt(*self._writer.write(course.now, self._lints, earlier, complaint))

    def _adopt(self, tests: Tests | None, trial: Trial) -> None:
        self._course.tests, self._course.now = tests, trial
        self._show_tests(trial)
        if tests and not trial.is_tested:
            self._watch(Step("The model found nothing that a test could check"))

    def _replace_tests(self, why: str) -> None:
        """Whatever was changed to please them is undone first."""
        course, earlier = self._course, self._course.tests
        assert self._untested
        self._watch(Step("The model says that its tests were wrong, not the program"))
        self._attempts.clear()
        (course.now, course.causes), course.tests = self._untested, None
        is_original = course.now.source is self._program.source
        if is_original:
            course.first = None
        self._write_tests(earlier, why or "They were wrong.")
        if is_original:
            course.first = course.now.failure

    def _remember(self) -> None:
        course = self._course
        if course.tests:
            self._cache.keep_tests(course.now.source, course.tests)
            if course.first and course.first.stage == Stage.TESTS:
                self._cache.keep_tests(self._program.source, course.tests)
        if course.first:
            self._cache.keep_fix(course.first, course.now.source, " ".join(course.causes))

    def _attempt(self, candidate: Candidate) -> Attempt:
        failure = candidate.trial and candidate.trial.failure
        diff = diff_between(candidate.before, candidate.source or candidate.before, self._name)
        return Attempt(candidate.summary, diff, str(failure or candidate.verdict))

    def _lint(self, source: Source) -> None:
        self._watch(Step("Running static checks", Mood.BUSY))
        self._lints = list(self._runs.lint(source))
        for linter, remarks, excuse in self._lints:
            said = excuse or ("remarks:" if remarks else "has no remarks")
            mood = Mood.PLAIN if excuse or remarks else Mood.GOOD
            self._watch(Step(f"{linter} {said}", mood, "\n".join(remarks)))

    def _record(
        self,
        failure: Failure,
        cause: str,
        tried: list[Candidate],
        winner: Candidate | None,
        held: Candidate | None = None,
    ) -> None:
        """`held` is the round's earlier winner, if it is scored again."""
        scores = [
            Scored(
                summary=each.summary,
                score=each.score,
                points=each.earned,
                verdict=each.verdict,
                applied=each is winner,
            )
            for each in tried
        ]
        rounds = self._course.rounds
        rounds.append(Round(error_output=str(failure), explanation=cause, candidates=scores))
        diff = self._attempt(winner).diff if winner and winner is not held else ""
        if scores:
            title = f"Scores of round {len(rounds)}{', with the tests' if held else ''}"
            self._watch(Step(title, scores=scores, diff=diff))

    def _show(self, trial: Trial) -> None:
        if trial.problem and trial.is_excused:
            self._watch(Step(f"{trial.problem.headline} Your tests alone will judge it"))
        elif trial.problem:
            self._watch(Step(trial.problem.headline, Mood.BAD, trial.problem.error))
        elif trial.was_run:
            self._watch(Step("The program runs", Mood.GOOD))
        self._show_tests(trial)

    def _show_tests(self, trial: Trial) -> None:
        if (tested := trial.tested) and tested.failure:
            self._watch(Step(tested.failure.headline, Mood.BAD, tested.failure.error))
        elif tested and tested.passed:
            own = self._runs.invocation.test
            title = "Your tests pass" if own else f"The tests pass ({len(tested.passed)})"
            self._watch(Step(title, Mood.GOOD))
