"""When a test proves a finding, when it refutes one, and when it shows nothing."""

import json

import pytest

from nitless.proofs import lab, proving
from nitless.review.json_report import to_json
from tests.agents.support import error
from tests.proofs.support import (
    BASE,
    FAILING,
    FAULTY,
    HEAD,
    LINE,
    NO_TEST,
    PASSING,
    PATH,
    ROUNDS_DOWN,
    SOUND,
    UNSURE,
    only,
    proof,
)
from tests.standin.model import defect

pytestmark = pytest.mark.slow


def test_a_test_that_fails_only_at_head_reproduces_the_finding(bench):
    report = bench.review(FAILING)

    [finding] = json.loads(to_json(report))["findings"]
    assert finding["proof"] | {"detail": ""} == {
        "verdict": "reproduced",
        "test": FAILING["proof"]["test"],
        "failure": "AssertionError: a page is lost",
        "passes": "base",
        "detail": "",
    }
    assert (report.complete, report.sandbox.runs, report.sandbox.tests) == (True, 6, 1)


def test_a_sound_test_that_passes_withholds_the_finding(bench):
    finding, reason = only(bench.review(PASSING))

    assert (reason, finding.proof.verdict, finding.proof.passes) == ("refuted", "refuted", "head")
    assert not bench.model.prompts("fixes")


def test_an_exception_that_does_not_come_refutes_too(bench):
    assert only(bench.review(proof("pages(1, 1)", "ZeroDivisionError", "")))[1] == "refuted"


def test_a_security_finding_is_never_withheld(bench):
    finding, reason = only(bench.review(PASSING, finds=ROUNDS_DOWN | {"category": "security"}))

    assert (reason, finding.proof.verdict) == (None, "refuted")


def test_nor_is_one_that_a_grader_saw_too(bench):
    line = "count = total // size if size else missing"
    head = {PATH: FAULTY.replace("count = total // size", line)}

    finding, reason = only(bench.review(PASSING, finds=defect(PATH, 3, line), head=head))

    assert (finding.rule, reason, finding.proof.verdict) == ("ruff/F821", None, "refuted")


@pytest.mark.parametrize(
    ("reply", "reason"), [(FAILING, None), (PASSING, "refuted"), (NO_TEST, "low-confidence")]
)
def test_a_doubtful_finding_is_promoted_only_if_it_is_reproduced(bench, reply, reason):
    assert only(bench.review(reply, finds=UNSURE))[1] == reason


LOST = "assert len(pages(250, 100)) == 3, 'a page is lost'"
UNSOUND = {
    "does not parse": proof("assert ("),
    "defines no `test`": {"proof": FAILING["proof"] | {"test": "def check(): assert 0"}},
    "is too long": proof("pass\n" * 100 + LOST),
    "with which message": proof(LOST, message=""),
    "inspects the code": proof("import inspect\nassert '+' in inspect.getsource(pages), 'lost'"),
    "reads the code": proof(f"pages(1, 1)\nassert '+' in open('{PATH}').read(), 'a page is lost'"),
    "cannot fail in": proof("pages(250, 100)"),
    "cannot fail in the way": proof("try: pages(1, 0)\nexcept Exception: pass", "KeyError"),
    "does not run the flagged lines": proof("assert not pages(0, 1), 'a page is lost'"),
    "without running the flagged code": proof("assert False, 'a page is lost'"),
    "before the change it fails too": proof("assert pages(1, 1) is None, 'a page is lost'"),
    "passes only after": proof("assert len(pages(250, 100)) == 2, 'a page is lost'"),
    "another reason": proof("assert pages(50, 100), 'something else'"),
    "another reason than": proof("pages(50, 100)[0]", "KeyError", ""),
    "another reason than it": proof("pages(50, 100)[0]", "Exception", ""),
    "lacks `absent`": proof("pages(1, 1)\nimport absent", "ModuleNotFoundError", ""),
    "its imports fails": proof("pages(1, 1)\nfrom shop import nothing", "ImportError", ""),
    "ended early": proof("import os\npages(1, 1)\nos._exit(0)", "KeyError"),
    "output limit": proof("while not pages(50, 100): print('x' * 99999)", "KeyError"),
    "sandbox's own limit": proof("pages(50, 100) or bytes(2**40)", "MemoryError", ""),
    "ran out of memory": proof(
        """
        try: found = pages(50, 100) or bytes(2**40)
        except Exception: assert False, 'a page is lost'
        """
    ),
    "differs from run to run": proof(
        "import os\nassert pages(50, 100) or os.environ['PYTHONHASHSEED'] == '2', 'a page is lost'"
    ),
    "differs from run": proof(
        "import os\nassert pages(50, 100) and os.environ['PYTHONHASHSEED'] != '2', 'a page is lost'"
    ),
}


@pytest.mark.parametrize("flaw", UNSOUND)
def test_an_unsound_test_proves_nothing_and_is_asked_for_once_more(bench, flaw):
    report = bench.review(UNSOUND[flaw])

    finding, reason = only(report)
    assert (reason, finding.proof.verdict, report.complete) == (None, "inconclusive", True)
    assert flaw in finding.proof.detail
    _, retry = bench.model.prompts("proof")
    assert flaw in retry
    bench.again()
    assert len(bench.model.prompts("proof")) == 2


def test_a_test_that_never_ends_proves_nothing(bench, monkeypatch):
    monkeypatch.setattr(lab, "_SECONDS_FOR_A_TEST", 0.5)

    finding, _ = only(bench.review(proof("while not pages(50, 100): pass", "KeyError")))

    assert "passed the time limit" in finding.proof.detail


def test_a_second_attempt_can_reproduce_it_and_its_prompt_holds_nothing_that_varies(bench):
    noisy = proof(
        """
        import sys, tempfile, time, json
        assert not sys.argv[1:], pages(1, 1)
        raise OSError(object(), tempfile.mkdtemp(), json.__file__, f"{time.time() % 1:.9f}s")
        """
    )

    finding, _ = only(bench.review(noisy, FAILING))

    outcome = bench.model.prompts("proof")[1].partition("<outcome>")[2]
    assert "OSError: [Errno <object object at 0x…>] /tmp/…: 'ENV/lib/python3." in outcome
    assert ".nitless-proof/test.py:" in outcome
    assert finding.proof.verdict == "reproduced"


@pytest.mark.parametrize(
    "reply",
    [
        {
            "proof": FAILING["proof"]
            | {"test": "from shop.pages import *\nasync def test(): " + LOST}
        },
        proof("pages(50, 100)[0]", "builtins.LookupError", "out of range"),
        proof(
            """
            from concurrent.futures import ThreadPoolExecutor
            import threading
            print("{}")
            threading.Thread(target=threading.Event().wait).start()
            assert ThreadPoolExecutor().submit(pages, 50, 100).result(), 'a page is lost'
            """
        ),
    ],
    ids=["async", "a base class", "threads and printing"],
)
def test_other_kinds_of_test_reproduce_it_too(bench, reply):
    assert only(bench.review(reply))[0].proof.verdict == "reproduced"


def test_importing_a_function_is_not_running_it(bench):
    head = {PATH: SOUND.replace("size):", "size=0):")}
    finds = defect(PATH, 1, "def pages(total, size=0):")

    finding, reason = only(
        bench.review(proof("assert pages, 'a page is lost'"), finds=finds, head=head)
    )

    assert (reason, "does not run the flagged" in finding.proof.detail) == (None, True)


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("from shop.pages import limits as LIMITS", "reproduced"),
        ("from shop import removed as LIMITS", "reproduced"),
        ("from shop import _version as LIMITS", "inconclusive"),
        ("from shop._version import LIMITS", "inconclusive"),
        ("import absent as LIMITS", "inconclusive"),
    ],
)
def test_a_file_that_cannot_load_is_proof_unless_the_environment_is_to_blame(bench, line, verdict):
    base = BASE | {"src/shop/removed.py": "MOST = 1\n"}
    head = {PATH: f"{line}\n{SOUND}    return LIMITS\n", "src/shop/removed.py": None}
    reply = proof("import shop.pages", "ImportError", "", above="")

    report = bench.review(reply, finds=defect(PATH, 1, line), base=base, head=head)

    assert only(report)[0].proof.verdict == verdict
    assert len(bench.model.prompts("proof")) == 1


@pytest.mark.parametrize(
    ("size", "flaw"),
    [
        ('__import__("absent").SIZE', "lacks `absent`"),
        ('len(open("certs/ca.pem").read())', "leaves out `certs/ca.pem`"),
    ],
)
def test_what_only_the_sandbox_lacks_is_no_proof_even_if_the_test_wraps_it(bench, size, flaw):
    line = f"{LINE} * {size}"
    head = {PATH: FAULTY.replace(LINE, line), "certs/ca.pem": "1"}
    reply = proof("try: pages(1, 1)\nexcept Exception: assert False, 'a page is lost'")

    finding, _ = only(bench.review(reply, finds=defect(PATH, 3, line), head=head))

    assert (finding.proof.verdict, flaw in finding.proof.detail) == ("inconclusive", True)


def test_an_exception_in_a_thread_is_the_tests_failure(bench):
    body = "thread = Thread(target=lambda: pages(50, 100)[0])\nthread.start()\nthread.join()"
    above = "from threading import Thread\nfrom shop.pages import pages"

    finding, _ = only(bench.review(proof(body, "IndexError", "", above)))

    assert finding.proof.verdict == "reproduced"


def test_a_secret_that_the_test_prints_reaches_neither_the_model_nor_the_report(bench):
    base = BASE | {"src/shop/conf.py": 'DB_PASSWORD = "Tr0ub4dor-99x"\n'}
    body = "from shop import conf\nassert pages(50, 100), 'a page is lost: ' + conf.DB_PASSWORD"

    report = bench.review(proof(body, message="another"), proof(body), base=base)

    assert only(report)[0].proof.failure == "AssertionError: a page is lost: [MASKED]"
    assert "Tr0ub4dor" not in "".join(bench.model.prompts())


def test_a_refuted_finding_is_tested_again_after_a_change_to_another_file(bench):
    line = "        count = (total + size - SLACK) // size"
    head = {PATH: f"from shop.conf import SLACK\n{FAULTY.replace(LINE, line)}"}
    base = BASE | {"src/shop/conf.py": "SLACK = 1\n"}
    report = bench.review(FAILING, finds=defect(PATH, 4, line), base=base, head=head)
    assert only(report)[1] == "refuted"

    bench.project.commit({"src/shop/conf.py": "SLACK = 100\n"})

    assert only(bench.again())[0].proof.verdict == "reproduced"


def test_if_the_model_gives_no_second_test_the_first_is_reported(bench):
    finding, _ = only(bench.review(UNSOUND["another reason"], NO_TEST))

    assert "another reason" in finding.proof.detail


def test_a_file_that_no_longer_parses_is_reproduced(bench):
    line = "        count = (total + size - 1 // size"
    head = {PATH: FAULTY.replace(LINE, line)}
    reply = proof("import shop.pages", "SyntaxError", "", above="")

    finding, _ = only(bench.review(reply, finds=defect(PATH, 3, line), head=head))

    assert finding.proof.verdict == "reproduced"


def install(env, files):
    for path, text in files.items():
        file = next(env.glob("lib/*/site-packages")) / path
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)


def test_the_copy_is_tested_and_not_an_installed_version(bench):
    install(bench.env, {"shop/__init__.py": "", "shop/pages.py": SOUND})

    assert only(bench.review(FAILING))[0].proof.verdict == "reproduced"


def test_an_installed_version_that_is_loaded_first_refutes_nothing(bench):
    install(bench.env, {"shop/__init__.py": "", "shop/pages.py": SOUND, "a.pth": "import shop"})

    finding, reason = only(bench.review(FAILING))

    assert (reason, "an installed version" in finding.proof.detail) == (None, True)


def test_a_script_outside_any_package_is_imported_by_its_name(bench):
    path, reply = "tools/paging.py", proof(LOST, above="from paging import pages")

    report = bench.review(
        reply, finds=ROUNDS_DOWN | {"path": path}, base={path: SOUND}, head={path: FAULTY}
    )

    assert 'module="paging or tools.paging"' in bench.model.prompts("proof")[0]
    assert only(report)[0].proof.verdict == "reproduced"


def test_the_copy_has_data_files_but_no_link_and_no_secret_file(bench):
    (bench.project.directory / "link").symlink_to("data.txt")
    looking = "import os\nassert pages(50, 100), f'a page is lost {sorted(os.listdir())}'"

    report = bench.review(proof(looking), base=BASE | {".env": "KEY=1", "data.txt": "x"})

    assert only(report)[0].proof.failure.endswith("['.nitless-proof', 'data.txt', 'src']")


def test_a_remembered_test_is_run_again_but_not_asked_for_again(bench):
    bench.review(FAILING)
    bench.project.commit({PATH: f"# Paging.\n{FAULTY}"})

    report = bench.again()

    assert (only(report)[0].proof.verdict, report.sandbox.runs) == ("reproduced", 6)
    assert len(bench.model.prompts("proof")) == 1


def test_only_so_many_findings_are_tested(bench, monkeypatch):
    monkeypatch.setattr(proving, "MOST_FINDINGS", 1)
    other = "src/shop/other.py"
    bench.project.change(BASE | {other: SOUND}, HEAD | {other: FAULTY})
    bench.model.finds(UNSURE | {"path": other}, ROUNDS_DOWN)

    report = bench.again()

    [prompt] = bench.model.prompts("proof")
    assert f'<defect path="{PATH}"' in prompt
    assert (report.findings[0].proof.verdict, report.sandbox) == ("untested", None)


def test_when_the_time_is_spent_the_finding_stands(bench, monkeypatch):
    monkeypatch.setattr(lab, "_SECONDS_IN_ALL", 0.001)

    finding, reason = only(bench.review(PASSING))

    assert (reason, "time for running code was spent" in finding.proof.detail) == (None, True)


def test_a_failed_call_makes_the_review_incomplete_and_is_made_again(bench):
    report = bench.review(error(400, "No."))

    assert "wrote no tests" in report.failures[0].reason
    assert only(report)[0].proof is None
    bench.model.replies["proof"] = FAILING
    assert only(bench.again())[0].proof.verdict == "reproduced"
