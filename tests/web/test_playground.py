"""The playground's forms, and what code that it runs can reach."""

import html
import os
import re

from tests.debug.support import MEAN
from tests.github.samples import BROKEN, CLEAN
from tests.web.analysing import diff_of
from tests.web.reading import read

RUNS_CODE = {"NITLESS_PLAYGROUND_RUNS_CODE": "1"}


def page_after(jobs, answer):
    assert answer.status_code == 303, answer.text
    jobs.work()
    return html.unescape(jobs.client.get(answer.headers["Location"]).text)


def test_a_refusal_names_its_cause_and_keeps_the_input(jobs):
    for fields, files, words in [
        ({"text": "\nx = 1 < 2", "filename": ".."}, None, "not a file's name"),
        ({"text": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n?"}, None, "cannot be read"),
        ({"text": CLEAN}, {"upload": ("a.py", BROKEN)}, "both text and a file"),
        ({"text": CLEAN}, {"originals": ("a.py", BROKEN)}, "only with a diff"),
        ({"text": ""}, None, "nothing to review"),
        ({"text": ""}, {"upload": ("a.png", b"\x89PNG")}, "not UTF-8 text"),
        ({"text": ""}, {"upload": ("a.py", CLEAN.encode("utf-16-le"))}, "not UTF-8 text"),
        ({"text": ""}, {"upload": ("a.py", "#" * 1_000_001)}, "over 1,000,000 bytes"),
    ]:
        answer = jobs.post_form(files=files, **fields)
        page = html.unescape(answer.text)
        assert answer.status_code in (413, 422), words
        assert words in page
        assert f">\n{fields['text']}</textarea>" in page


def test_an_uploaded_diff_finds_its_original_by_the_bare_name(jobs):
    before = CLEAN + "\n" * 9 + CLEAN.replace("total", "other")
    diff = diff_of(before, before.replace(CLEAN, BROKEN), "shop/cart.py")
    files = {"upload": ("change.patch", diff), "originals": ("cart.py", before.encode("utf-8-sig"))}
    page = page_after(jobs, jobs.post_form(files=files))
    assert ("shop/cart.py:2" in page, "Not fully checked" in page) == (True, False)


def test_what_is_off_says_how_to_turn_it_on_and_is_refused(jobs):
    answer = jobs.post_form(example="code")
    page = page_after(jobs, answer)
    assert ("NITLESS_MODEL" in page, "NITLESS_PLAYGROUND_RUNS_CODE=1" in page) == (True, True)
    assert jobs.post_form(f"{answer.headers['Location']}/repair").status_code == 409


def repaired(jobs, code, **later):
    jobs.variables |= RUNS_CODE
    job = jobs.ended(jobs.send(code=code))
    jobs.variables |= later
    return page_after(jobs, jobs.post_form(f"/playground/{job['id']}/repair"))


def test_the_worker_decides_whether_code_runs(jobs):
    assert "Running code is off" in repaired(jobs, MEAN, NITLESS_PLAYGROUND_RUNS_CODE="0")


def test_a_program_learns_nothing_of_the_server(jobs, sandbox, monkeypatch):
    monkeypatch.setenv("SERVERS_OWN", "1")
    own = [str(jobs.web.database.files[0]), os.environ["NITLESS_HOME"]]
    page = repaired(
        jobs,
        f"import os, sys\nprint('seen:', [os.path.exists(p) for p in {own}], file=sys.stderr)\n"
        f"try:\n    open({own[0]!r})\nexcept OSError:\n    os.environ['SERVERS_OWN']\n",
    )
    assert "seen: [False, False]" in page
    assert "KeyError: 'SERVERS_OWN'" in page
    # At a desk, the loop would say which of the user's files and variables the program lacks.
    assert "It needs" not in page


def test_a_long_review_is_paged_and_an_answer_keeps_its_lines_and_its_page(jobs, scripted):
    location = jobs.post_form(text="".join(f"print(a{n})\n" for n in range(27))).headers["Location"]
    jobs.work()
    first = read(jobs.client, location)
    last = read(jobs.client, first.link("Next"))
    assert [each.html.count("<article") for each in (first, last)] == [25, 2]
    assert ("27 findings" in last, 'name="finding" value="26"' in last.html) == (True, True)

    scripted.replies["answer"] = {"answer": "Set it first:\r\n\n    a26 = <b>"}
    asked = jobs.post_form(f"{location}/questions", finding=26, question="How?")
    followed = re.search('data-source="(.*?)"', read(jobs.client, asked.headers["Location"]).html)
    jobs.work()
    assert "Set it first:\n\n    a26 = &lt;b&gt;" in read(jobs.client, followed[1]).html
