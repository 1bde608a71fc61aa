"""Getting tests from the model that are sound enough to judge a program."""

from collections.abc import Sequence

from nitless.agents import repair
from nitless.agents.client import Model
from nitless.agents.repair import Tests
from nitless.debug.briefing import case_of
from nitless.debug.program import diff_between
from nitless.debug.running import Lint, Runs, Trial
from nitless.debug.steps import Mood, Step, Watcher

_MOST_WRITINGS = 2


class TestWriter:
    def __init__(self, runs: Runs, model: Model, watch: Watcher) -> None:
        self._runs, self._model, self._watch = runs, model, watch
        self._writings = 0

    def write(
        self, bare: Trial, lints: Sequence[Lint], earlier: Tests | None, complaint: str
    ) -> tuple[Tests | None, Trial]:
        """The tests, and `bare` as they judge it. None if no sound ones were to be had."""
        runs, program, unsound = self._runs, self._runs.program, None
        edit = diff_between(program.source, bare.source, program.path.name)
        while self._writings < _MOST_WRITINGS:
            self._writings += 1
            self._watch(Step("Asking for tests", Mood.BUSY))
            case, guide = case_of(runs, bare, lints, earlier), program.language.testing.guide
            tests = repair.write_tests(self._model, case, guide, edit, complaint)
            trial = runs.with_tests(bare, tests)
            if not trial.tested or not trial.tested.failure or trial.tested.is_sound:
                return tests, trial
            unsound = earlier = tests
            complaint = str(trial.tested.failure)
        self._watch(Step("The model's tests were not sound, and are left out", Mood.BAD, complaint))
        if unsound and unsound.prints:
            tests = Tests(code="", prints=unsound.prints)
            return tests, runs.with_tests(bare, tests)
        return None, bare
