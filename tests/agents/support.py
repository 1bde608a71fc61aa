"""Reviewing with a scripted model, and a small faulty change in two languages."""

import re
from textwrap import dedent

from nitless.agents.analyzer import Brief
from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.change.local import compare
from nitless.graders import ruff
from nitless.review import pipeline
from nitless.review.settings import load_settings
from tests.standin.model import defect
from tests.standin.wire import Response

# No analyzer reads JavaScript, which keeps a review of it quick.
SOUND_JS = """\
function pages(total, size) {
  const count = Math.ceil(total / size);
  return range(count);
}
"""
FAULTY_JS = SOUND_JS.replace("ceil", "floor")
ROUNDS_DOWN_JS = defect("pages.js", 2, "const count = Math.floor(total / size);")

SOUND_PY = """\
def pages(total, size):
    count = (total + size - 1) // size
    return range(count)
"""
FAULTY_PY = SOUND_PY.replace("(total + size - 1)", "total")
ROUNDS_DOWN_PY = defect("pages.py", 2, "count = total // size")


def endpoint_of(model, **variables):
    return Endpoint.from_environment(model.environment | variables)


def review(project, model, brief=None, graders=(ruff.GRADER,), **variables):
    """Of `main..HEAD`, with the cache but with no memory of an earlier review."""
    with compare(project.directory, "main", "HEAD") as comparison:
        loaded = load_settings(comparison.revisions.repository, comparison.base_tip, "main")
        client = Model.open(
            endpoint_of(model, **variables), str(project.directory), loaded.settings
        )
        consulting = pipeline.Consulting(client, brief or Brief())
        return pipeline.review(comparison.revisions, loaded, consulting=consulting, graders=graders)


def error(status, message, code=None):
    """The header spares a test the client's pause between retries."""
    return Response({"error": {"message": message, "code": code}}, status, {"retry-after-ms": "1"})


def candidate(line, replaces, replacement):
    last = line + replaces.count("\n")
    return {"start_line": line, "line": last, "replaces": replaces, "replacement": replacement}


def fixes(*candidates):
    return {"fixes": [{"id": 1, "candidates": list(candidates)}]}


def sections(prompt, tag):
    """The bodies, by path; a section with no path is under ""."""
    pattern = rf'^<{tag}(?: path="(.*?)")?(?: [^\n]*)?>\n(.*?)\n</{tag}>$'
    return dict(re.findall(pattern, prompt, re.MULTILINE | re.DOTALL))


def functions(count, name="step"):
    """JavaScript, four lines to a function."""
    one = """\
        function {name}{n}(value) {{
          return value + {n};
        }}

    """
    return "".join(dedent(one).format(name=name, n=n) for n in range(count))
