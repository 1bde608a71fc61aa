"""What each part of `bug-detect` should give, worked out from its docstring in another way.

Each takes the piece's words, then the arguments of its probe.
"""

import calendar
import datetime
import functools
import itertools
import math
import re
import statistics
import textwrap
from collections import Counter
from fractions import Fraction


def _runs(xs):
    return [xs[a:b] for a in range(len(xs)) for b in range(a + 1, len(xs) + 1)]


def _luhn(digits):
    doubled = "".join(str(int(d) * (1 + n % 2)) for n, d in enumerate(digits[::-1]))
    return sum(map(int, doubled)) % 10 == 0


def _chunks(_, xs, n):
    if n < 1:
        raise ValueError
    return [[x for _, x in run] for _, run in itertools.groupby(enumerate(xs), lambda p: p[0] // n)]


def _intervals(_, spans):
    covered = {n for start, end in spans for n in range(start, end)}
    starts = sorted(n for n in covered if n - 1 not in covered)
    return list(zip(starts, sorted(n + 1 for n in covered if n + 1 not in covered), strict=True))


def _balanced(_, text):
    text = text.replace("x", "")
    for _ in text:
        text = re.sub(r"\(\)|\[\]|\{\}", "", text)
    return not text


@functools.cache
def _distance(a, b):
    if not a or not b:
        return len(a + b)
    swapped = _distance(a[1:], b[1:]) + (a[0] != b[0])
    return min(swapped, _distance(a[1:], b) + 1, _distance(a, b[1:]) + 1)


def _cache(_, size, steps):
    held = []
    for is_put, key, value in steps:
        found = (key, value) if is_put else next((p for p in held if p[0] == key), None)
        if found:
            held = [*(pair for pair in held if pair[0] != key), found][-size:]
        yield found[1] if found and not is_put else None


def _limiter(words, limit, times):
    free_at = [0] * limit
    for now in times:
        yield (is_free := min(free_at) <= now)
        if is_free:
            free_at = [*sorted(free_at)[1:], now + int(words["w"])]


def _stock(_, steps):
    held = Counter()
    for is_added, name, units in steps:
        yield None if is_added else held[name] >= units
        held[name] += units if is_added else -units * (held[name] >= units)


def _hops(_, links, origin):
    rings = [{origin}]
    for _ in range(9):
        rings.append({far for near in rings[-1] for far in links.get(near, [])})
    return {node: steps for steps, ring in reversed(list(enumerate(rings))) for node in ring}


def _ways(amount, coins):
    if not coins:
        return int(amount == 0)
    return sum(_ways(rest, coins[1:]) for rest in range(amount, -1, -coins[0]))


def _shipping(words, basket):
    goods = sum(map(math.prod, basket))
    return goods + int(words["fee"]) * (goods < int(words["free"]))


def _settings(words, text):
    pairs = re.findall(rf"^(?!{words['c']}) *(\w+) *{words['e']} *(.*)$", text, re.MULTILINE)
    return dict(pairs)


def _listed(generator):
    return lambda *arguments: list(generator(*arguments))


ORACLES = {
    "median": lambda _, xs: (statistics.median(xs), xs),
    "moving-average": lambda _, xs, n: [statistics.fmean(r) for r in _runs(xs) if len(r) == n],
    "variance": lambda _, xs: statistics.variance(xs) if xs[1:] else 0,
    "percentile": lambda _, xs, p: min(
        x for x in xs if 100 * sum(y <= x for y in xs) >= p * len(xs)
    ),
    "prime": lambda _, n: sum(n % d == 0 for d in range(1, n + 1)) == 2,
    "fraction": lambda _, a, b: Fraction(a, b).as_integer_ratio(),
    "digits": lambda _, n, base: "".join(
        f"{n // base**p % base:x}" for p in range(13, -1, -1) if base**p <= n or not p
    ),
    "polynomial": lambda _, cs, x: sum(c * x**n for n, c in enumerate(cs)),
    "rescale": lambda _, xs: [(x - min(xs)) / (max(xs) - min(xs) or 1) for x in xs],
    "best-run": lambda _, xs: max(map(sum, _runs(xs))),
    "check-digit": lambda _, s: [_luhn(f"{s}{last}") for last in range(10)],
    "histogram": lambda w, xs, n: [
        sum(b * int(w["n"]) <= x and (x < (b + 1) * int(w["n"]) or b == n - 1) for x in xs)
        for b in range(n)
    ],
    "binary-search": lambda _, xs, x: xs.index(x) if x in xs else -1,
    "chunks": _chunks,
    "merge-sorted": lambda _, a, b: sorted(a + b),
    "rotate": lambda _, xs, n: [xs[(i + n) % len(xs)] for i in range(len(xs))],
    "unique": lambda _, xs, known: [x for x in dict.fromkeys(xs) if x not in (known or ())],
    "ascending": lambda _, xs: xs == sorted(xs),
    "intervals": _intervals,
    "transpose": lambda _, rows: list(zip(*rows, strict=True)),
    "neighbours": lambda _, rows, r, c: sum(
        cell
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if abs(y - r) + abs(x - c) == 1
    ),
    "running-total": lambda _, xs, start: list(itertools.accumulate(xs, initial=start))[1:],
    "peaks": lambda _, xs: [i for i in range(len(xs))[1:-1] if xs[i] > max(xs[i - 1], xs[i + 1])],
    "top": lambda _, d, n: sorted(d, key=lambda name: (-d[name], name))[:n],
    "pair": lambda _, xs, goal: goal in map(sum, itertools.combinations(xs, 2)),
    "shorten": lambda _, s, n: re.sub(rf"^(.{{{n - 1}}})..+", r"\1…", s),
    "run-length": lambda _, s: [(c, len(list(run))) for c, run in itertools.groupby(s)],
    "palindrome": lambda _, s: (kept := re.sub(r"\W", "", s.lower())) == kept[::-1],
    "word-count": lambda _, text, known: Counter(text.lower().split()) + Counter(known),
    "brackets": _balanced,
    "wrap": lambda _, text, n: textwrap.wrap(text, n, break_long_words=False),
    "settings": _settings,
    "prefix": lambda _, a, b: max(a[:n] for n in range(6) if b.startswith(a[:n])),
    "mask": lambda w, s: s[-int(w["n"]) :].rjust(len(s), w["c"]),
    "versions": lambda _, a, b: [*map(int, a.split("."))] > [*map(int, b.split("."))],
    "edit-distance": lambda _, a, b: _distance(a, b),
    "pages": lambda w, xs, page: (
        [x for i, x in enumerate(xs) if i // int(w["n"]) == page - 1],
        math.ceil(len(xs) / int(w["n"])),
    ),
    "shipping": _shipping,
    "leap-year": lambda _, year, month: calendar.monthrange(year, month)[1],
    "duration": lambda _, s: f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}",
    "split-bill": lambda _, total, n: [len(range(i, total, n)) for i in range(n)],
    "backoff": lambda w, n, first: [min(first * int(w["k"]) ** i, int(w["cap"])) for i in range(n)],
    "tax": lambda _, x, tiers: sum(max(t for t in tiers if t[0] <= u)[1] for u in range(x)) / 100,
    "workdays": lambda _, a, b: sum(
        f"{datetime.date.fromordinal(day):%w}" not in "06" for day in range(a, b + 1)
    ),
    "overrides": lambda _, a, b: (a | {k: v for k, v in b.items() if v is not None}, a, b),
    "grades": lambda w, x: "ABCF"[sum(x < int(w[floor]) for floor in "abc")],
    "ring": lambda _, size, xs: [xs[: n + 1][-size:] for n in range(len(xs))],
    "cache": _listed(_cache),
    "limiter": _listed(_limiter),
    "stock": _listed(_stock),
    "heap": lambda _, xs: [(sorted(xs[: n + 1]), True) for n in range(len(xs))],
    "hops": _hops,
    "flatten": lambda _, xs: [int(n) for n in re.findall(r"-?\d+", str(xs))],
    "coins": lambda _, amount, coins: _ways(amount, coins),
}
