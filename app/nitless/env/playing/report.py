"""A run's log lines, and its metrics."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from nitless.env.playing.rounds import Answer, Record
from nitless.env.reward import Breakdown
from nitless.review.wording import printable

# With more, only their total is shown.
_MOST_COLUMNS = 5


def log_lines(record: Record, model: str) -> Iterator[str]:
    """An error stands as a last step that earned nothing."""
    steps = [(_action(a), step.reward.score, step.done, "null") for a, step in record.steps]
    if record.error:
        steps.append(("none", 0.0, True, _in_a_line(str(record.error))))
    yield f"[START] task={_word(record.task)} env=nitless model={_word(model)}"
    for number, (action, reward, done, error) in enumerate(steps, 1):
        yield (
            f"[STEP] step={number} action={action} reward={reward:.2f} done={_flag(done)}"
            f" error={error}"
        )
    rewards = ",".join(f"{reward:.2f}" for _, reward, _, _ in steps)
    yield (
        f"[END] success={_flag(record.is_solved)} steps={len(steps)} score={record.score:.2f}"
        f" rewards={rewards}"
    )


def _action(answer: Answer) -> str:
    """None of the player's own text."""
    return f"report({','.join(f'{issue.issue_type}@{issue.line}' for issue in answer)})"


def _in_a_line(text: str) -> str:
    return printable(text).replace("[", "(").replace("]", ")")


def _word(text: str) -> str:
    return "_".join(_in_a_line(text).split())


def _flag(value: bool) -> str:
    return str(value).lower()


def metrics(records: Sequence[Record]) -> dict[str, float | None]:
    """The first three are of each episode's best answer. None means nothing to average."""
    best = list(map(_best, records))
    matched = sum(each.matched for each in best)
    reported = matched + sum(each.false_issues for each in best)
    return {
        "issue precision": matched / reported if reported else None,
        "issue recall": _mean(each.recall for each in best),
        "fix quality": sum(each.fixed for each in best) / matched if matched else None,
        "episode reward": _mean(record.score for record in records),
        "success rate": _mean(record.is_solved for record in records),
        "steps to solve": _mean(len(record.steps) for record in records if record.is_solved),
        "improvement per step": _mean(s.reward.score for r in records for _, s in r.steps[1:]),
    }


def _best(record: Record) -> Breakdown:
    """The latest of equals, as only the last step shows all of an answer that totals 0."""
    shown = [step.reward.breakdown for _, step in reversed(record.steps)]
    return max(shown, key=lambda breakdown: breakdown.total, default=Breakdown())


def _mean(values: Iterable[float]) -> float | None:
    return fmean(listed) if (listed := list(values)) else None


def table_lines(records: Sequence[Record]) -> Iterator[str]:
    tasks = list(dict.fromkeys(record.task for record in records))
    tasks = tasks if 1 < len(tasks) <= _MOST_COLUMNS else []
    groups = [*([r for r in records if r.task == task] for task in tasks), records]
    columns = list(map(metrics, groups))
    rows = [["", *map(_word, tasks), "all"], ["episodes", *(str(len(each)) for each in groups)]]
    for name in columns[0]:
        rows.append([name, *("-" if c[name] is None else f"{c[name]:.3f}" for c in columns)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
