"""Diffs that are pasted into the playground."""

import difflib

from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import ValidationError

from nitless.errors import InputError
from nitless_webhook.analyses.patches import read_patches, text_of
from nitless_webhook.analyses.sent import Sent
from nitless_webhook.analyses.submission import Submission
from tests.fuzz.support import damaged, fuzzing, is_unicode, texts
from tests.fuzz.test_changes import CODE, PROGRAM, ROWS

DIFF = """\
diff --git a/cart.py b/shop/cart.py
similarity index 90%
rename from cart.py
rename to shop/cart.py
index 1234567..89abcde 100644
--- a/cart.py
+++ b/shop/cart.py
@@ -10,3 +10,3 @@ def total(prices):
     try:
-        return sum(prices)
+        return sum(price
     finally:
\\ No newline at end of file
diff --git "a/caf\\303\\251.js" "b/caf\\303\\251.js"
new file mode 100644
--- /dev/null
+++ "b/caf\\303\\251.js"
@@ -0,0 +1 @@
+eval(x)
diff --git a/logo.png b/logo.png
deleted file mode 100644
Binary files a/logo.png and /dev/null differ
"""
PARTS = (*DIFF.splitlines(keepends=True), "GIT binary patch\n", "old mode 120000\n", "9" * 20)

edited = damaged(st.just(PROGRAM), texts(*CODE, *ROWS, most=2))


@fuzzing(60)
@given(edited, edited, st.integers(0, 3))
def test_a_true_diff_gives_the_new_file_and_its_parts_stand_on_their_lines(old, new, context):
    old, new = old.split("\n"), new.split("\n")
    if old == new:
        return
    diff = text_of([*difflib.unified_diff(old, new, "a/a.py", "b/a.py", n=context, lineterm="")])
    (patch,) = read_patches(diff, {"a.py": text_of(old)})
    assert patch.applied_to(text_of(old)) == text_of(new)
    sent = Sent.of(Submission.model_construct(diff=diff))
    if made := sent.stand_ins.get("a.py"):
        lines = made.new.split("\n")
        assert {n: lines[n - 1] for n in made.true_lines} == {
            n: new[n - 1] for n in made.true_lines
        }


@fuzzing(250)
@given(damaged(st.just(DIFF), texts(*PARTS, most=2)) | texts(*PARTS))
@example("@@ -1 +1 @@\n-a\n+b\n")
def test_a_damaged_diff_is_refused_or_names_only_safe_files(diff):
    try:
        sent = Sent.of(Submission(diff=diff))
    except (InputError, ValidationError):
        return
    assert is_unicode([sent.before, sent.after])
    for path in (*sent.before, *sent.after):
        assert path.isprintable()
        assert {"", "..", ".git"}.isdisjoint(path.split("/"))
