"""Trust rule 5: the model sees no secret, by whichever way text gets into a prompt."""

import json

from nitless.agents.analyzer import Brief
from tests.agents.support import FAULTY_JS, ROUNDS_DOWN_JS, SOUND_JS, review, sections
from tests.change.fake_secrets import SECRETS
from tests.project import spots

ALL = "".join(f"  {text}\n" for text, _ in SECRETS.values())
TOKEN = SECRETS["github"][1]


def leaked(model):
    sent = json.dumps(model.requests)
    return [kind for kind, (_, text) in SECRETS.items() if any(p[:8] in sent for p in text.split())]


def test_no_secret_in_added_removed_or_surrounding_code_is_sent(project, model):
    body = ALL.replace("\n", "\n  ")
    project.change(
        {"removed.js": f"start();\n{ALL}", "around.js": f"function a() {{\n{body}one();\n}}\n"},
        {
            "added.js": f"other();\n{ALL.replace('  ', '    ')}" + "filler();\n" * 200,
            "removed.js": "start();\n",
            "around.js": f"function a() {{\n{body}two();\n}}\n",
        },
    )
    review(project, model)
    shown = sections(*model.prompts(), "changed")
    assert [body.count("[MASKED]") >= len(SECRETS) for body in shown.values()] == [True] * 3
    assert leaked(model) == []


def test_no_secret_in_related_code_is_sent(project, model):
    callee = f"function connect() {{\n  use('{TOKEN}');\n}}\n"
    review(project.change({"db.js": callee}, {"a.js": "connect();\n"}), model)
    assert "use('[MASKED]')" in sections(*model.prompts(), "related")["db.js"]
    assert leaked(model) == []


def test_no_secret_in_the_title_description_or_notes_is_sent(project, model):
    settings = f"instructions = 'Log in with {TOKEN}'"
    project.change({"AGENTS.md": ALL, ".nitless.toml": settings}, {"pages.js": FAULTY_JS})
    review(project, model, Brief(f"Rotate {TOKEN}", ALL))
    (prompt,) = model.prompts()
    assert "Rotate [MASKED]" in prompt
    assert sections(prompt, "maintainers_notes")[""].count("[MASKED]") > len(SECRETS)
    assert leaked(model) == []


def test_cutting_a_long_description_does_not_uncover_the_secret_at_the_cut(project, model):
    project.change({}, {"pages.js": FAULTY_JS})
    review(project, model, Brief("", f"password = '{'open sesame ' * 40}'\n" * 50))
    assert "password" in model.prompts()[0]
    assert "sesame" not in model.prompts()[0]


def test_no_secret_is_sent_when_asking_for_a_fix(project, model):
    review(project.change({}, {"a.py": f"def a():\n    print('{TOKEN}')\n    return b\n"}), model)
    assert "print('[MASKED]')" in model.prompts("fixes")[0]
    assert leaked(model) == []


def test_a_file_of_secrets_is_listed_as_unread_even_once_renamed(project, model):
    old = "".join(f"HOST_{n}=sesame\n" for n in range(9))
    head = {".env": "A=sesame\n", "old.pem": None, "hosts.sh": f"{old}B=2\n", "a.js": "a();\n"}
    report = review(project.change({"old.pem": old}, head), model)
    assert "sesame" not in model.prompts()[0]
    assert {each.what: each.reason for each in report.model.unread} == dict.fromkeys(
        [".env", "hosts.sh"], "it may hold secrets"
    )


def test_a_long_path_is_not_taken_for_a_key(project, model):
    path = "src/api/v2/components/Checkout/PaymentForm.js"
    project.change({path: SOUND_JS}, {path: FAULTY_JS})
    model.replies["defects"] = lambda prompt: {
        "defects": [ROUNDS_DOWN_JS | {"path": seen} for seen in sections(prompt, "changed")]
    }
    assert spots(review(project, model).findings) == [("model-bug", path, 2)]
