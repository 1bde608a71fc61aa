"""The one-to-one pairing that is worth most."""

from collections import defaultdict, deque
from collections.abc import Mapping

_SCALE = 10**9


def best_pairs(worth: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    """Of the given (left, right) pairs, those that share no member and have the greatest sum."""
    # Whole numbers, so that rounding cannot make a cycle look like a gain.
    options: dict[int, dict[int, int]] = defaultdict(dict)
    for (left, right), value in sorted(worth.items()):
        options[right][left] = round(value * _SCALE)
    owners: dict[int, int] = {}
    for right in options:
        _admit(right, options, owners)
    return sorted(owners.items())


def _admit(new: int, options: Mapping[int, Mapping[int, int]], owners: dict[int, int]) -> None:
    """Make the best chain of moves in which each takes a left member from the next."""
    # For each right member: the most that is gained by the moves that leave it without a partner.
    gains, moves = {new: 0}, {new: dict[int, int]()}
    best, best_moves = 0, moves[new]
    waiting = deque([new])
    while waiting:
        right = waiting.popleft()
        for left, value in options[right].items():
            owner = owners.get(left)
            gain = gains[right] + value - (0 if owner is None else options[owner][left])
            if owner is not None and owner in gains and gain <= gains[owner]:
                continue
            chain = moves[right] | {left: right}
            if gain > best:
                best, best_moves = gain, chain
            if owner is not None:
                gains[owner], moves[owner] = gain, chain
                waiting.append(owner)
    owners.update(best_moves)
