"""Follow-up questions about a repair."""

from dataclasses import dataclass, field

from nitless.agents import repair
from nitless.agents.client import Model
from nitless.debug.failure import lines_named
from nitless.debug.program import Program
from nitless.debug.result import Result


@dataclass(frozen=True)
class Chat:
    model: Model
    program: Program
    result: Result
    turns: list[str] = field(default_factory=list)

    def answer(self, question: str) -> str:
        """Raises `ModelError`."""
        result, tests, name = self.result, self.result["tests"], self.program.path.name
        case = repair.Case(
            language=result["language"],
            path=name,
            source=self.program.source,
            focus=lines_named(result["error_output"], name),
            error=result["error_output"],
        )
        facts = {
            "outcome": f"{result['status']}: {result['explanation']}",
            "candidates": "\n".join(
                f"{each['summary']}: {each['score']} of 100. {each['verdict']}"
                for one in result["rounds"]
                for each in one["candidates"]
            ),
            "fix": result["unified_diff"],
            "tests_run": f"Passed: {tests['passed']}. Failed: {tests['failed']}.\n{tests['code']}"
            if tests
            else "",
        }
        reply = repair.answer(self.model, case, facts, [*self.turns, question])
        self.turns.extend([question, reply])
        return reply
