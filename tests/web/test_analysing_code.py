"""`POST /api/analyze` with code, and questions about what it finds."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nitless.store.score_tables import Review
from nitless_webhook.analyses import desk, reviewing
from tests.app.service import on_both_databases, rows
from tests.github.samples import BROKEN, CLEAN, EXPORT, FIXABLE, LOST_PAGE, refusal, undefined
from tests.web.analysing import places


def test_bare_code_is_reviewed_as_python_and_its_fix_is_checked(jobs):
    answer = jobs.send(code=FIXABLE)
    assert (answer.json()["status"], answer.json()["result"]) == ("queued", None)
    job = jobs.ended(answer)
    assert (job["id"], job["status"], job["title"]) == (answer.json()["id"], "done", "main.py")
    (found,) = job["result"]["findings"]
    assert (found["line"], found["code"]) == (2, FIXABLE)
    assert found["suggestion"]["replacement"] == '    return status == "paid"\n'
    assert found["suggestion"]["checks"] == ["parses", "regraded"]
    assert job["result"]["complete"]
    assert rows(jobs.web.database, Review) == []


def test_code_as_people_paste_it_gives_the_same_result(jobs):
    messy = "\ufeff" + FIXABLE.replace("\n", "\r\n").rstrip()
    assert jobs.review(code=messy) == jobs.review(code=FIXABLE)


def test_the_cap_on_comments_hides_nothing_and_the_limit_is_told(jobs, monkeypatch):
    code = undefined(*(f"name{n}" for n in range(30)))
    result = jobs.review(code=code)
    assert (len(result["findings"]), result["withheld"], result["complete"]) == (30, [], True)
    monkeypatch.setattr(reviewing, "_MOST_FINDINGS", 20)
    result = jobs.review(code=code)
    assert (len(result["findings"]), result["complete"]) == (20, False)
    assert result["failures"][0]["what"] == "10 findings"


def test_an_import_of_a_neighbour_that_was_not_sent_is_no_fault(jobs, all_graders):
    code = "from os import nothing\n\nfrom shop import tax\nfrom shop.rates import VAT\n\n"
    code += "from . import prices\nfrom .models import Cart\n\n"
    code += "print(nothing, tax, VAT, prices, Cart)\n"
    result = jobs.review(code=code, filename="shop/cart.py")
    assert places(result) == [("shop/cart.py", 1, "missing-import-name")]


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ({"filename": "../../x.py"}, "x.py"),
        ({"filename": "/etc/x.py"}, "etc/x.py"),
        ({"filename": "x.py.txt"}, "x.py"),
        ({"filename": "x.txt", "language": "python"}, "x.py"),
        ({"filename": ".git/hooks/.GIT/x.py"}, "hooks/x.py"),
        ({"filename": 'C:\\my "shop"\\café', "language": "Py"}, 'my "shop"/café.py'),
    ],
)
def test_a_file_name_stays_inside_the_review(jobs, given, path):
    assert places(jobs.review(code=BROKEN, **given)) == [(path, 2, "undefined-name")]


def test_bad_input_is_refused_with_its_cause(jobs):
    for body, words in [
        ({}, "exactly one"),
        ({"code": CLEAN, "diff": CLEAN}, "exactly one"),
        ({"code": " \n"}, "empty"),
        ({"code": "\ufeff\ufeff"}, "empty"),
        ({"code": "\ufeffhttps://github.example/acme/shop"}, "fetches nothing"),
        ({"code": CLEAN, "filename": "a\nb.py"}, "`filename` holds a control character"),
        ({"code": "a\0b"}, "binary or UTF-16"),
        ({"code": "#" * 1_000_001}, "over 1,000,000 bytes"),
        ({"code": CLEAN, "language": "cobol"}, "use one of python"),
        ({"code": CLEAN, "filename": ".."}, "not a file's name"),
        ({"code": CLEAN, "filename": "x" * 250}, "too long"),
        ({"code": CLEAN, "pull_request": 1}, "only with `repository`"),
        ({"repository": "shop"}, "OWNER/NAME"),
        ({"repository": "https://github.example/acme/shop"}, "fetches nothing"),
        ({"url": "https://github.example/acme/shop/pull/1"}, "fetches nothing"),
    ]:
        answer = jobs.send(**body)
        assert answer.status_code == 422, words
        assert words in answer.json()["detail"]
    assert jobs.client.get("/api/jobs").json()["total"] == 0


def ask(jobs, job, question="Why?", finding=0):
    body = {"finding": finding, "question": question}
    return jobs.client.post(f"/api/jobs/{job['id']}/questions", json=body)


def test_a_question_is_answered_from_the_code_and_the_earlier_answers(jobs, scripted, monkeypatch):
    scripted.finds(LOST_PAGE)
    job = jobs.ended(jobs.send(code=EXPORT, filename="export.py"))
    assert places(job["result"]) == [("export.py", 3, "model-bug")]
    scripted.replies["answer"] = {"answer": "It rounds down."}
    assert jobs.ended(ask(jobs, job))["result"] == {"answer": "It rounds down."}
    jobs.ended(ask(jobs, job, "Always?"))
    prompt = scripted.prompts("answer")[-1]
    assert all(said in prompt for said in ("total // size", "Why?", "It rounds down.", "Always?"))

    assert ask(jobs, job, finding=1).status_code == 422
    scripted.replies["answer"] = refusal(400)
    assert jobs.ended(ask(jobs, job, "Really?"))["error"].startswith("The model ")
    monkeypatch.setattr(desk, "MOST_QUESTIONS", 3)
    assert ask(jobs, job).status_code == 429


def test_with_no_model_a_question_says_how_to_get_one(jobs):
    answer = ask(jobs, jobs.ended(jobs.send(code=BROKEN)))
    assert (answer.status_code, "NITLESS_MODEL" in answer.text) == (409, True)


def test_the_cap_for_a_day_holds_and_no_user_gets_anothers_cache(jobs, scripted):
    jobs.review(code=EXPORT)
    jobs.review(code=EXPORT)
    assert len(scripted.prompts()) == 1
    jobs.client = jobs.web.client_for("will")
    jobs.review(code=EXPORT)
    assert len(scripted.prompts()) == 2
    jobs.variables["NITLESS_TOKENS_PER_DAY"] = "10"
    result = jobs.review(code=CLEAN)
    assert (len(scripted.prompts()), result["complete"]) == (2, False)
    assert "cap for a day" in result["failures"][0]["reason"]


@on_both_databases
def test_questions_that_arrive_together_keep_to_the_limit(jobs, scripted, monkeypatch):
    scripted.finds(LOST_PAGE)
    job = jobs.ended(jobs.send(code=EXPORT, filename="export.py"))
    monkeypatch.setattr(desk, "MOST_QUESTIONS", 1)
    all_have_read, exchanges = threading.Barrier(3), desk.Desk.exchanges
    monkeypatch.setattr(
        desk.Desk, "exchanges", lambda *given: (exchanges(*given), all_have_read.wait(60))[0]
    )
    with ThreadPoolExecutor(3) as pool:
        statuses = pool.map(lambda _: ask(jobs, job).status_code, range(3))
    assert sorted(statuses) == [202, 429, 429]


def test_a_removed_users_code_does_not_stay_in_an_administrators_question(jobs, scripted):
    scripted.finds(LOST_PAGE)
    job = jobs.ended(jobs.send(code=EXPORT, filename="export.py"))
    jobs.client = jobs.web.client_for("ada", admin=True)
    assert ask(jobs, job).status_code == 202
    jobs.web.users.remove("vera")
    assert jobs.client.get("/api/jobs").json()["total"] == 0
