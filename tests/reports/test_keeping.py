import pytest

from nitless.finding import Reason, Skipped, Suggestion, Withheld
from nitless.review.keeping import coverage_of, kept_findings
from tests.reports.support import a_finding, a_report


def test_an_excerpt_is_bounded_and_takes_in_the_suggestion():
    files = {"a.py": "".join(f"line{n} = '{'x ' * n}'\n" for n in range(1, 501))}
    near = a_finding(line=20, suggestion=Suggestion(10, 10, "pass\n"))
    long = a_finding(start_line=300, line=500)
    first, second = kept_findings(a_report(near, long, files=files))
    assert (first.code_line, first.code.count("\n")) == (5, 21)
    assert (second.code.count("\n"), max(map(len, second.code.split("\n")))) == (40, 300)


@pytest.mark.parametrize("part", ["message", "explanation"])
def test_no_secret_is_kept_even_beside_another_finding(part):
    files = {"a.py": 'login("ada", "swordfish")\nPASSWORD = "hunter2hunter2"\nprint(total)\n'}
    secret = a_finding(family="sarif/scan/rule", **{part: "A hard-coded password."})
    fix = Suggestion(2, 2, 'PASSWORD = "hunter2hunter2"\n')
    withheld = (Withheld(secret, Reason.SUPPRESSED),)
    shown, held = kept_findings(
        a_report(a_finding(line=3, suggestion=fix), files=files, withheld=withheld)
    )
    assert (held.code, held.withheld, "print(total)" in shown.code) == ("", "suppressed", True)
    assert not any(word in shown.model_dump_json() for word in ("swordfish", "hunter2"))


def test_odd_text_is_spelled_out_and_long_lists_are_cut():
    odd = "a\0b\udcff"
    report = a_report(a_finding(path=odd, message=odd), skipped=(Skipped(odd, "binary"),) * 150)
    [kept], skipped = kept_findings(report), coverage_of(report).skipped
    assert kept.path == kept.message == skipped[0].what == r"a\x00b\udcff"
    assert (len(skipped), skipped[-1].what) == (101, "50 other parts")
