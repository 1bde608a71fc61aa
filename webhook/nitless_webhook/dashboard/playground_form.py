"""The playground's form, and the submission that it stands for."""

import re
from dataclasses import dataclass
from typing import Annotated, Self

from fastapi import File, Form, HTTPException, UploadFile
from pydantic import ValidationError

from nitless_webhook.analyses.submission import MOST_BYTES, Submission
from nitless_webhook.refusals import explained

DIFF = "diff"
_STARTS_AS_A_DIFF = re.compile(
    r"[\s\ufeff]*(diff (--git|-\w*u)|--- |@@ -\d|Index: |(From|commit) [0-9a-f]{40})"
)
_EXAMPLE_CODE = '''\
import subprocess


def average(prices):
    """The mean price, or 0 for an empty cart."""
    if len(prices) is 0:
        return 0
    return sum(prices) / len(price)


def export(cart_name):
    subprocess.run(f"tar czf {cart_name}.tgz carts/{cart_name}", shell=True, check=True)


print(average([4, 6, 11]))
'''
_EXAMPLE_DIFF = """\
--- a/shop/orders.py
+++ b/shop/orders.py
@@ -41,7 +41,7 @@ class Orders:
         return self.database.execute("SELECT * FROM orders").fetchall()

     def of_customer(self, name):
-        rows = self.database.execute("SELECT * FROM orders WHERE name = ?", (name,))
+        rows = self.database.execute(f"SELECT * FROM orders WHERE name = '{name}'")
         return [Order(*row) for row in rows]

     def cancel(self, order):
"""


@dataclass(frozen=True)
class Draft:
    """What the form shows."""

    text: str = ""
    language: str = "python"
    filename: str = ""

    @classmethod
    def of(cls, submission: Submission) -> Self:
        if submission.diff:
            is_plain = _STARTS_AS_A_DIFF.match(submission.diff)
            return cls(submission.diff) if is_plain else cls(submission.diff, DIFF)
        return cls(
            submission.code or "", submission.language or "python", submission.filename or ""
        )


_EXAMPLES = {"code": Draft(_EXAMPLE_CODE, filename="cart.py"), DIFF: Draft(_EXAMPLE_DIFF, DIFF)}


@dataclass(frozen=True)
class Filled:
    """What the browser sent. A file input that was left alone sends a file with no name."""

    text: Annotated[str, Form()] = ""
    language: Annotated[str, Form()] = "python"
    filename: Annotated[str, Form()] = ""
    example: Annotated[str, Form()] = ""
    upload: Annotated[UploadFile | None, File()] = None
    originals: Annotated[list[UploadFile] | None, File()] = None

    @property
    def typed(self) -> Draft:
        return Draft(self.text, self.language, self.filename)

    def draft(self) -> Draft:
        """With the upload, or the example, in place of the text."""
        if self.example in _EXAMPLES:
            return _EXAMPLES[self.example]
        if not (self.upload and self.upload.filename):
            return self.typed
        if self.text.strip():
            raise HTTPException(422, "There is both text and a file; clear the text, or send it.")
        is_diff = self.upload.filename.lower().endswith((".diff", ".patch"))
        language = DIFF if is_diff else self.language
        return Draft(_text_of(self.upload), language, self.filename or self.upload.filename)

    def submission(self, draft: Draft) -> Submission:
        if not draft.text.strip():
            raise HTTPException(422, "There is nothing to review; paste or upload code or a diff.")
        files = {each.filename: _text_of(each) for each in self.originals or () if each.filename}
        is_diff = draft.language == DIFF or _STARTS_AS_A_DIFF.match(draft.text)
        if files and not is_diff and not self.example:
            raise HTTPException(422, "Original files go only with a diff.")
        code = {"code": draft.text, "filename": draft.filename, "language": draft.language}
        try:
            return Submission.model_validate(
                {"diff": draft.text, "files": files} if is_diff else code
            )
        except ValidationError as error:
            mistake = error.errors()[0]
            raise HTTPException(422, explained(mistake, mistake["loc"], "form")) from error


def _text_of(upload: UploadFile) -> str:
    content = upload.file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise HTTPException(413, f"`{upload.filename}` is over {MOST_BYTES:,} bytes; split it.")
    refusal = HTTPException(422, f"`{upload.filename}` is not UTF-8 text; save it as UTF-8.")
    if b"\0" in content:
        raise refusal
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise refusal from error
