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
from nitless.debug.code_text import CodeText
from nitless.debug.failure import Failure, Stage
from nitless.debug.hiding import why_hiding
from nitless.debug.program import diff_between
from nitless.debug.remembering import FixCache
from nitless.debug.result import Round, Scored
from nitless.debug.running import Lint, Runs, Trial
from nitless.debug.steps import Mood, Step, Watcher

_MOST_WRITINGS_OF_TESTS = 2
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
        self._writings = 0
        # Whether the tests that there will be are known.
        self._has_judge = runs.invocation.test is not None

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
        if not self._has_judge and (known := self._cache.tests_for(course.now.source)):
            self._has_judge = True
            self._adopt(known, self._runs.with_tests(course.now, known))
        self._write_tests()
        course.first = course.now.failure

    def _from_cache(self, failure: Failure) -> bool:
        course = self._course
        if not (known := self._cache.fix_for(failure)):
            self._watch(Step("The fix cache does not know this fault"))
            return False
        self._watch(Step("Running the fix from the cache", Mood.BUSY))
        tests = course.tests or self._cache.tests_for(known.source)
        trial = self._runs.trial(known.source, tests)
        if trial.failure:
            self._watch(Step("The fix from the cache no longer works", Mood.BAD))
            return False
        candidate = Candidate("The fix from the cache", course.now.source, known.source, trial)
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
        if not course.now.failure and not self._has_judge:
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
        if objection := self._why_hiding(source):
            return Candidate(proposal.summary, now.source, source, objection=objection)
        trial = self._runs.trial(source, self._course.tests)
        return Candidate(proposal.summary, now.source, source, trial)

    def _why_hiding(self, source: Source) -> str | None:
        now, grammar = self._course.now, self._program.language.grammar
        is_crash = now.failure and now.failure.stage == Stage.RUN
        failing = now.failure.lines_in(self._name) if now.failure and is_crash else []
        before, after = (CodeText(each.lines, grammar) for each in (now.source, source))
        return why_hiding(before, after, failing, self._runs.invocation.test is not None)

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
        if not course.tests or not before.failure:
            return
        self._watch(Step("Testing the other candidates", Mood.BUSY))
        rescored = [
            replace(each, trial=course.now)
            if each is winner
            else replace(each, trial=each.trial and self._runs.with_tests(each.trial, course.tests))
            for each in tried
        ]
        held = rescored[tried.index(winner)]
        better = max([held, *(c for c in rescored if c.works)], key=lambda c: (c.works, c.score))
        course.rounds.pop()
        self._record(before.failure, cause, rescored, better, with_diff=better is not held)
        if better is not held:
            self._apply(better)

    def _write_tests(self, complaint: str = "") -> None:
        course, tests = self._course, self._course.tests
        if (self._has_judge and not complaint) or not any(course.now.source.lines):
            return
        if not self._model:
            self._watch(Step("No tests were written, as no model is set"))
            return
        bare = self._runs.with_tests(course.now, None)
        self._has_judge, course.tests, course.now = True, None, bare
        while self._writings < _MOST_WRITINGS_OF_TESTS:
            self._writings += 1
            self._watch(Step("Asking for tests", Mood.BUSY))
            case = case_of(self._runs, bare, self._lints, tests)
            guide = self._program.language.testing.guide
            edit = diff_between(self._program.source, bare.source, self._name)
            tests = repair.write_tests(self._model, case, guide, edit, complaint)
            trial = self._runs.with_tests(bare, tests)
            if not trial.tested or not trial.tested.failure or trial.tested.is_sound:
                self._adopt(tests, trial)
                return
            complaint = str(trial.tested.failure)
        self._watch(Step("The model's tests were not sound, and are left out", Mood.BAD, complaint))

    def _adopt(self, tests: Tests, trial: Trial) -> None:
        if trial.tested and trial.tested.is_sound:
            self._course.tests, self._course.now = tests, trial
            self._show_tests(trial)
        else:
            self._watch(Step("The model found nothing that a test could check"))

    def _replace_tests(self, why: str) -> None:
        course = self._course
        self._watch(Step("The model says that its tests were wrong, not the program"))
        self._attempts.clear()
        self._write_tests(why or "They were wrong.")
        if course.first and course.first.stage == Stage.TESTS:
            # Whatever was changed to please them is undone.
            if course.now.source is not self._program.source:
                course.now = self._runs.trial(self._program.source, course.tests)
                course.causes.clear()
            course.first = course.now.failure

    def _remember(self) -> None:
        course = self._course
        if self._writings:
            self._cache.keep_tests(course.now.source, course.tests)
        if course.first:
            if self._writings and course.first.stage == Stage.TESTS:
                self._cache.keep_tests(self._program.source, course.tests)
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
        with_diff: bool = True,
    ) -> None:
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
        diff = self._attempt(winner).diff if winner and with_diff else ""
        if scores:
            self._watch(Step(f"Scores of round {len(rounds)}", scores=scores, diff=diff))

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
