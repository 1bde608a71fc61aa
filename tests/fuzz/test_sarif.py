"""Other tools' SARIF files, from their bytes to faults."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.errors import InputError
from nitless.github.markers import ThreadMarker
from nitless.graders.imported.introduced import introduced_in
from nitless.graders.imported.reading import read_sarif
from tests.fuzz.support import damaged, fuzzing, is_clear, is_unicode, mutated, saved, texts, values
from tests.languages.sarif import log, result
from tests.project import Project

pytestmark = pytest.mark.xdist_group("fuzzed-sarif")

RULE = {
    "id": "R1",
    "shortDescription": {"text": "A rule."},
    "messageStrings": {"said": {"text": "{0} is [wrong](1). Mend it."}},
    "properties": {"tags": ["security"], "security-severity": "7.5"},
}
SAMPLE = log(
    result(
        {"uri": "a.go", "uriBaseId": "ROOT"},
        message={"id": "said", "arguments": ["`x`"]},
        relatedLocations=result("src/a.go", 2)["locations"],
        level="error",
        ruleIndex=0,
    ),
    rules=[RULE],
    originalUriBaseIds={"ROOT": {"uri": "file:///checkout/src/"}},
)


@pytest.fixture(scope="module")
def change(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sarif")).change({}, {"src/a.go": "x := 1\ny := 2\n"})
    with compare(project.directory, "main", "HEAD") as comparison:
        yield read_change(comparison.revisions, Settings())


@fuzzing(200)
@given(
    mutated(json.loads(SAMPLE), values("ROOT", "src/a.go", "{0}", "{{")).map(json.dumps)
    | damaged(st.just(SAMPLE), texts(most=2))
)
@example(log(result("src/a.go", text="It is \ud800.")))
@example(log(result("src/a.go", relatedLocations=result("src/a.go", 2**63)["locations"])))
@example(log(originalUriBaseIds={"\n": 1}))
@example("[" * 5000)
@example("9" * 5000)
def test_any_file_is_refused_clearly_or_gives_faults_on_real_lines(change, text):
    (path := change.revisions.repository.directory / "log.sarif").write_bytes(saved(text))
    try:
        runs = read_sarif(path)
    except InputError as error:
        assert is_clear(error)
        return
    for fault in introduced_in(runs, change, Settings()).faults:
        family = fault.family
        assert set(fault.lines) <= {1, 2}
        assert all(0 < place.line < 2**31 for place in fault.alert.related)
        assert is_unicode([family.message, family.why])
        ThreadMarker(fingerprint="a" * 16, rule=family.name, family=family.name, title="")
