"""What a fix earns, in a review and in the repair loop alike."""

# Out of 100.
_POINTS = {"parses": 10, "small": 20, "runs": 30, "tests": 40}
_SMALL_LINES = 8


def is_small(lines: int) -> bool:
    return lines <= _SMALL_LINES


def points_for(*, lines: int, runs: bool, passes_tests: bool) -> dict[str, int]:
    """For a fix that parses, and changes that many lines."""
    met = {"parses": True, "small": is_small(lines), "runs": runs, "tests": passes_tests}
    return {name: points for name, points in _POINTS.items() if met[name]}
