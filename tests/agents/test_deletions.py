import pytest

from tests.agents.support import SOUND_JS, functions, review, sections
from tests.standin.model import defect

IMPORT = 'import { pages } from "./paging.js";'
BASE = {
    "paging.js": SOUND_JS,
    "export.js": f"{IMPORT}\n\npages(250, 100);\n",
    "z.js": "stoppaging();\n",
}


@pytest.mark.parametrize("left", [None, ""])
def test_a_deleted_file_is_shown_with_its_users_and_blamed_for_them(project, model, left):
    model.finds(defect("export.js", 1, IMPORT), defect("z.js", 1, "stoppaging();"))
    report = review(project.change(BASE, {"paging.js": left}), model)
    [prompt] = model.prompts()
    assert "-function pages(total, size) {" in sections(prompt, "changed")["paging.js"]
    assert list(sections(prompt, "related")) == ["export.js"]
    assert [(f.path, f.line, f.inline) for f in report.findings] == [("export.js", 1, False)]
    assert report.complete and not report.model.unread


def test_of_a_long_deleted_file_the_model_sees_the_opening_and_the_headers(project, model):
    review(project.change({"steps.js": functions(100)}, {"steps.js": None}), model)
    [prompt] = model.prompts()
    assert "function step99(" in prompt and "value + 0" in prompt and "value + 99" not in prompt
