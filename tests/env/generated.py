"""Generated tasks, each made once for all the tests."""

from functools import cache

from nitless.env.catalog import generate

SEEDS = range(100)

task_of = cache(generate)


def tasks_of(name):
    return [task_of(name, seed) for seed in SEEDS]
