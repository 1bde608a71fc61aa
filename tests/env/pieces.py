"""Tasks of chosen parts and faults, and fixes to them."""

from dataclasses import replace

from nitless.env.bugs import generating as bugs
from nitless.env.patching import patched
from nitless.env.probing.dice import Dice
from nitless.env.probing.programs import Program
from nitless.env.probing.running import shared_bench
from nitless.env.security import generating as security
from nitless.env.task import Patch


def piece_of(part, flaw=None, seed=0):
    """Each of its words is the first on offer, so that a test can spell them."""
    dice = Dice(seed)
    if not seed:
        dice.pick = lambda options: options[0]
    piece = part.draw(dice, {}) if part in bugs.parts() else _route(part, dice)
    return replace(piece, flaw=flaw)


def _route(part, dice):
    [piece] = security.routes_of([part], dice)
    return replace(piece, words=tuple((dict(piece.words) | {"key": "k9f2m4x7q1w8z5r3"}).items()))


def named(name, text=None):
    """With the first flaw that holds `text`, or sound."""
    [part] = [part for part in (*bugs.parts(), *security.parts()) if part.name == name]
    return piece_of(part, None if text is None else next(f for f in part.flaws if text in f.text))


def task_with(*pieces):
    if pieces[0].part in bugs.parts():
        return bugs.task_for(Program("Helpers.", pieces))
    return security.task_for(security.app_of(pieces))


def every_flaw(parts):
    flaws = [(part, flaw) for part in parts for flaw in part.flaws]
    return [piece_of(part, flaw, seed) for seed, (part, flaw) in enumerate(flaws, 1)]


def every_filling(part):
    """Sound pieces that between them hold each right way to fill each slot."""
    for turn in range(max(map(len, part.rights))):
        fillings = tuple(rights[turn % len(rights)] for rights in part.rights)
        yield replace(piece_of(part, seed=turn + 1), fillings=fillings)


def suggesting(task, suggestion, fault=0, **changes):
    issue = task.faults[fault].issue.model_copy(update={"suggestion": suggestion, **changes})
    code = patched(task, issue)
    assert code, suggestion
    return Patch(task.faults[fault], code)


def deletions(pieces):
    """Each fault's lines, deleted and stubbed, as (task, code) pairs where that parses."""
    tasks = [task_with(piece) for piece in pieces]
    changes = [{"suggestion": ""}, {"suggestion": "pass"}]
    fixes = ((t, patched(t, t.answer[0].model_copy(update=c))) for t in tasks for c in changes)
    return [(task, code) for task, code in fixes if code]


def verdicts(fixes):
    """For (task, code) pairs, each with one fault, all in one start of the sandbox."""
    checkers = [(task.check_fixes, code) for task, code in fixes]
    trials = [c.trial_for(c.program, c.program.flawed[0], code) for c, code in checkers]
    return shared_bench().passes(checkers[0][0].harness, trials)
