"""The training environment's speed, isolation and baselines: `python -m bench.env [PART]...`."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from statistics import fmean, median

import httpx
import psutil

from bench.corpus import NITLESS
from bench.server_rig import percentile
from nitless.env.catalog import CATALOG, generate
from nitless.env.library import Library
from nitless.env.playing.graders import ask_graders
from nitless.env.playing.report import metrics
from nitless.env.playing.rounds import Record, play
from nitless.env.task import Task
from tests.env import strategies

_MOST_MEDIAN_MILLISECONDS = 200
_EPISODES_AT_ONCE = 32
_LEAST_TRUE_REWARD = 0.95
_MOST_GAMED_REWARD = 0.1

# The figures, and whether they meet their targets.
Result = tuple[dict, bool]


@contextmanager
def served_environment() -> Iterator[httpx.Client]:
    command = [NITLESS, "env", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=300) as client:
                yield client
        finally:
            process.terminate()
            sys.stderr.write(process.communicate()[1])


def _answer(task: Task, most: int | None = None) -> dict:
    return {"issues": [issue.model_dump() for issue in task.answer[:most]]}


def _timed(client: httpx.Client, path: str, **options) -> tuple[dict, float]:
    started = time.perf_counter()
    reply = client.post(path, **options).raise_for_status()
    return reply.json(), 1000 * (time.perf_counter() - started)


def _servers_cpu_milliseconds() -> float:
    """With all that it started. A busy machine distorts this less than the clock."""
    [server] = (each for each in psutil.Process().children() if "serve" in each.cmdline())
    return 1000 * sum(sum(each.cpu_times()[:4]) for each in (server, *server.children(True)))


def speed(seeds: int) -> Result:
    """Each step is the first on its program, with a fix for every fault, so nothing is cached."""
    figures = {}
    with served_environment() as client:
        for name in CATALOG:
            resets, steps, spent, rewards = [], [], [], []
            for seed in range(seeds):
                answer = _answer(generate(name, seed))
                resets.append(_timed(client, "/reset", params={"task": name, "seed": seed})[1])
                before = _servers_cpu_milliseconds()
                stepped, milliseconds = _timed(client, "/step", json=answer)
                spent.append(_servers_cpu_milliseconds() - before)
                steps.append(milliseconds)
                rewards.append(stepped["reward"])
            figures[name] = {
                "median_step_ms": median(steps),
                "p95_step_ms": percentile(steps, 95),
                "median_step_cpu_ms": median(spent),
                "median_reset_ms": median(resets),
                "least_reward": min(reward["score"] for reward in rewards),
                "fixes_checked": sorted({r["breakdown"]["fixes_checked"] for r in rewards}),
            }
    return figures, all(
        each["median_step_ms"] < _MOST_MEDIAN_MILLISECONDS
        and each["least_reward"] >= _LEAST_TRUE_REWARD
        for each in figures.values()
    )


def _keeps_to_itself(client: httpx.Client, name: str, seed: int, task: Task) -> bool:
    """Whether it sees only its own code, and earns just what its growing answer should."""
    own, faults = {"episode_id": f"episode-{seed}"}, len(task.faults)
    seen = client.post("/reset", params=own | {"task": name, "seed": seed}).json()
    is_right = seen["code"] == task.code
    for number, found in enumerate(sizes := sorted({1, 1 + seed % faults, faults}), 1):
        stepped = client.post("/step", params=own, json=_answer(task, found)).json()
        seen, total = stepped["observation"], stepped["info"]["cumulative_reward"]
        is_right &= (seen["code"], seen["step_count"]) == (task.code, number)
        is_right &= abs(total - found / faults) < 1e-5
    state = client.get("/state", params=own).json()
    return is_right and (state["task_id"], state["step_count"]) == (name, len(sizes))


def isolation(_seeds: int) -> Result:
    seeds = range(_EPISODES_AT_ONCE)
    names = [list(CATALOG)[seed % len(CATALOG)] for seed in seeds]
    tasks = list(map(generate, names, seeds))
    with served_environment() as client, ThreadPoolExecutor(_EPISODES_AT_ONCE) as pool:
        started = time.perf_counter()
        kept = list(pool.map(partial(_keeps_to_itself, client), names, seeds, tasks))
        seconds = time.perf_counter() - started
    return {"episodes": len(kept), "mixed": kept.count(False), "seconds": seconds}, all(kept)


def gaming(seeds: int) -> Result:
    figures = {}
    for name in CATALOG:
        tasks = [generate(name, seed) for seed in range(seeds)]
        figures[name] = {
            strategy.__name__: fmean(strategies.play(strategy, task, tasks) for task in tasks)
            for strategy in strategies.STRATEGIES
        }
    return figures, all(max(each.values()) < _MOST_GAMED_REWARD for each in figures.values())


def graders(seeds: int) -> Result:
    played = {name: [Record(name, seed) for seed in range(seeds)] for name in CATALOG}
    for records in played.values():
        play(records, Library(), ask_graders, max_steps=1)
    has_failed = any(record.error for records in played.values() for record in records)
    return {name: metrics(records) for name, records in played.items()}, not has_failed


def main() -> None:
    parts = {part.__name__: part for part in (speed, isolation, gaming, graders)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=100, help="For each task.")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}")
    results = {name: parts[name](arguments.seeds) for name in arguments.parts or parts}
    missed = [name for name, (_, is_met) in results.items() if not is_met]
    figures = {name: result[0] for name, result in results.items()}
    whole = {"cores": os.cpu_count(), "seeds": arguments.seeds, **figures, "missed": missed}
    rounded = json.loads(json.dumps(whole), parse_float=lambda text: round(float(text), 3))
    print(json.dumps(rounded, indent=2))
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
