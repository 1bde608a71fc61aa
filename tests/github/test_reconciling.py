"""Which findings are new and which threads are fixed, as plain values."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from nitless.config import Settings
from nitless.finding import Category, Place, Reason, Skipped, Suggestion, Withheld
from nitless.github.history import History, Thread
from nitless.github.markers import ThreadMarker
from nitless.github.reconciling import reconcile
from nitless.review.pairing import Remark
from nitless.review.report import Report
from tests.github.samples import SHA, finding

FAULT = finding()
OTHER = "fedcba9876543210"
CLAIM = finding(rule="model/bug", family="model-bug")


def remark_on(found):
    return Remark(
        fingerprint=found.fingerprint, family=found.family, path=found.path, line=found.line
    )


def thread_on(found, **fields):
    marker = ThreadMarker(
        fingerprint=found.fingerprint, rule=found.rule, family=found.family, title="", **fields
    )
    return Thread(
        **vars(remark_on(found)) | {"grader": found.source, "elsewhere": bool(marker.elsewhere)},
        comment=None,
        marker=marker,
    )


def reconciled(history, *findings, files=("cart.py",), skipped_files=(), **fields):
    paths = dict.fromkeys(files)
    read = {path: None for path in paths if path not in skipped_files}
    skipped = [Skipped(path, "too large") for path in skipped_files]
    change = SimpleNamespace(head_entries=paths, by_path=read, skipped=skipped, failures=())
    report = Report(change=change, settings=Settings(), findings=findings, **fields)
    return reconcile(report, history)


@pytest.mark.parametrize(
    "now",
    [
        finding(line=40),
        finding(fingerprint=OTHER, rule="ty/unresolved-reference"),
        finding(fingerprint=OTHER, line=1, suggestion=Suggestion(1, 2, "")),
        finding(fingerprint=OTHER, path="prices.py", related=(FAULT.place,)),
    ],
    ids=["moved", "edited", "anchored on its fix", "blamed on another line"],
)
def test_a_fault_keeps_its_thread(now):
    thread = thread_on(FAULT)

    state = reconciled(History([thread]), now)

    assert (state.threads, state.new, state.newly_fixed) == ({now: thread}, [], [])


def test_a_fault_takes_its_thread_to_another_file_only_if_its_own_is_gone():
    thread, now = thread_on(FAULT), finding(path="basket.py")

    assert reconciled(History([thread]), now, files=["basket.py"]).threads == {now: thread}
    assert reconciled(History([thread]), now, files=["basket.py", "cart.py"]).new == [now]


def test_another_kind_of_fault_on_the_same_line_is_new():
    thread, now = thread_on(FAULT), finding(fingerprint=OTHER, family="is-literal")

    state = reconciled(History([thread]), now)

    assert (state.new, state.newly_fixed) == ([now], [thread])


def test_place_outranks_a_fingerprint_that_has_passed_to_a_twin():
    # Mending the first of two equal lines gives the second the first one's fingerprint.
    first, second = thread_on(FAULT), thread_on(finding(fingerprint=OTHER, line=9))
    left = finding(line=9)

    state = reconciled(History([first, second]), left)

    assert (state.threads, state.newly_fixed) == ({left: second}, [first])


def test_one_thread_does_not_silence_two_faults():
    twin = finding(fingerprint=OTHER)

    assert reconciled(History([thread_on(FAULT)]), twin, FAULT).new == [twin]


def test_a_fixed_thread_comes_back_only_for_the_very_same_fault():
    thread, stranger = thread_on(FAULT, fixed=SHA), finding(fingerprint=OTHER)

    assert reconciled(History([thread]), FAULT).threads == {FAULT: thread}
    state = reconciled(History([thread]), stranger)
    assert (state.new, state.threads) == ([stranger], {})


@pytest.mark.parametrize(
    "fields",
    [
        {"failures": (Skipped("ruff", "crashed"),)},
        {"skipped": (Skipped("cart.py", "too large"),)},
        {
            "withheld": (
                Withheld(
                    finding(fingerprint=OTHER, family="syntax-error", rule="ruff/invalid-syntax"),
                    Reason.MUTED,
                ),
            )
        },
    ],
    ids=["its grader failed", "its file was skipped", "its file does not parse"],
)
def test_a_fault_that_nothing_looked_for_is_not_called_fixed(fields):
    thread, listed = thread_on(FAULT), remark_on(finding(line=9))

    state = reconciled(History([thread], [listed]), **fields)

    assert (state.newly_fixed, state.undecided) == ([], [thread, listed])


def test_a_skipped_file_with_a_graders_name_is_not_a_missing_grader():
    thread = thread_on(FAULT)

    assert reconciled(History([thread]), skipped=(Skipped("ruff", ""),)).newly_fixed == [thread]
    assert reconciled(History([thread]), lacking=frozenset({"ruff"})).undecided == [thread]


def test_another_graders_failure_does_not_hide_a_fix():
    thread = thread_on(FAULT)

    assert reconciled(History([thread]), failures=(Skipped("ty", ""),)).newly_fixed == [thread]


@pytest.mark.parametrize(("line", "is_new"), [(5, False), (6, True)])
def test_a_models_finding_within_three_lines_of_its_thread_is_not_new(line, is_new):
    now = replace(CLAIM, fingerprint=OTHER, start_line=line, line=line)

    assert (reconciled(History([thread_on(CLAIM)]), now).new == [now]) == is_new


def test_a_models_finding_in_a_file_that_is_now_skipped_is_not_called_fixed():
    thread = thread_on(CLAIM)

    assert reconciled(History([thread]), skipped_files=["cart.py"]).undecided == [thread]


@pytest.mark.parametrize("found", [FAULT, CLAIM], ids=["a grader's", "a model's"])
def test_dismissing_dangerous_code_does_not_clear_what_is_later_written_there(found):
    found = replace(found, category=Category.SECURITY)
    history = History([thread_on(found, dismissed="collaborator")])
    rewritten = replace(found, fingerprint=OTHER)

    assert reconciled(history, found).cleared == [found]
    state = reconciled(history, rewritten)
    assert (state.cleared, state.new) == ([], [rewritten])


def test_a_dismissed_security_finding_stays_cleared_once_it_is_also_suppressed():
    found = finding(category=Category.SECURITY)
    history = History([thread_on(found, dismissed="collaborator")])

    assert reconciled(history, withheld=(Withheld(found, Reason.SUPPRESSED),)).cleared == [found]


def test_a_suppressed_fault_is_not_called_fixed():
    withheld = (Withheld(FAULT, Reason.SUPPRESSED),)

    state = reconciled(History([thread_on(FAULT)]), withheld=withheld)

    assert (state.newly_fixed, state.threads) == ([], {})


def test_what_the_summary_listed_or_had_no_room_to_record_is_not_new():
    unrecorded, fresh = (replace(finding(line=n), fingerprint=f"{n:016}") for n in (5, 9))
    history = History(listed=[remark_on(FAULT)], stale=frozenset({Place("cart.py", 5)}))

    assert reconciled(history, FAULT, unrecorded, fresh).new == [fresh]
