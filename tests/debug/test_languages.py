"""A crash and a wrong answer in each language, with its real toolchain."""

import os
from typing import NamedTuple

import pytest

import nitless
from tests.debug.support import unit_test
from tests.toolchains import needs


class Sample(NamedTuple):
    name: str
    programs: tuple[str, ...]
    # Its `LAST` is an index, which `right` mends.
    code: str
    right: str
    tests: str
    # A line that each linter objects to, to go at the end.
    smell: str
    linters: tuple[str, ...]


_SCRIPT_TESTS = "test('of one', () => assert.equal(last([7]), '7'));"
SAMPLES = [
    Sample(
        "last.py",
        (),
        "def last(values):\n    return values[LAST]\n\nprint(last([1, 2, 3]))\n",
        "len(values) - 1",
        unit_test("program.last([7]) == 7"),
        "def unused():\n    return missing\n",
        ("ruff", "ty"),
    ),
    Sample(
        "last.js",
        ("node", "oxlint"),
        "function last(values) {\n  return values[LAST].toString();\n}\n"
        "console.log(last([1, 2, 3]));\n",
        "values.length - 1",
        _SCRIPT_TESTS,
        "const unused = 1;\n",
        ("oxlint",),
    ),
    Sample(
        "last.ts",
        ("node", "oxlint"),
        "enum Base { Ten = 10 }\nexport function last(values: number[]): string {\n"
        "  return values[LAST].toString(Base.Ten);\n}\nconsole.log(last([1, 2, 3]));\n",
        "values.length - 1",
        _SCRIPT_TESTS,
        "const unused: number = 1;\n",
        ("oxlint",),
    ),
    Sample(
        "last.go",
        ("go", "staticcheck"),
        'package main\n\nimport "fmt"\n\nfunc last(values []int) int {\n\treturn values[LAST]\n}\n'
        "\nfunc main() {\n\tfmt.Println(last([]int{1, 2, 3}))\n}\n",
        "len(values) - 1",
        'package main\n\nimport "testing"\n\nfunc TestNitlessOne(t *testing.T) {\n'
        '\tif last([]int{7}) != 7 {\n\t\tt.Fatal("not 7")\n\t}\n}\n',
        'func unused() { fmt.Printf("%d", "text") }\n',
        ("go vet", "staticcheck"),
    ),
    Sample(
        "last.rs",
        ("rustc", "clippy-driver"),
        "fn last(values: &[i32]) -> i32 {\n    values[LAST]\n}\n\n"
        'fn main() {\n    println!("{}", last(&[1, 2, 3]));\n}\n',
        "values.len() - 1",
        "#[test]\nfn of_one() { assert_eq!(last(&[7]), 7); }",
        "fn unused() -> i32 { return 1; }\n",
        ("clippy",),
    ),
]


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.name)
def sample(request):
    needs(*request.param.programs)
    return request.param


@pytest.mark.slow
@pytest.mark.parametrize(("index", "failure"), [("3", "exited with code"), ("1", "tests failed")])
def test_it_is_repaired_and_the_second_time_needs_no_model(desk, sample, index, failure):
    faulty = sample.code.replace("LAST", index) + sample.smell
    path = desk.write(sample.name, faulty)
    wrong = f"[{index}]"
    desk.offers((wrong, "[(]"), (wrong, "[2]"), (wrong, f"[{sample.right}]"))
    desk.writes_tests(sample.tests, prints=["3"])

    result = desk.debug(sample.name)

    assert (result["status"], result["iteration"], result["cache_hit"]) == ("fixed", 1, False)
    assert failure in result["error_output"]
    assert result["confidence_scores"] == [0, 60, 100]
    assert path.read_text() == result["fixed_code"] == faulty.replace(wrong, f"[{sample.right}]")
    assert len(result["tests"]["passed"]) == 2
    for linter in sample.linters:
        assert f"{linter}: " in desk.model.prompts()[0]

    calls = len(desk.model.requests)
    path.write_text(faulty)
    again = desk.debug(sample.name)

    assert again["error_output"] == result["error_output"]
    assert (again["status"], again["cache_hit"]) == ("fixed", True)
    assert again["usage"]["calls"] == again["usage"]["cached_calls"] == 0
    assert len(desk.model.requests) == calls
    assert path.read_text() == result["fixed_code"]


@pytest.mark.slow
def test_a_syntax_error_is_repaired(desk, sample):
    desk.write(sample.name, sample.code.replace("LAST", "(2"))
    desk.offers(("[(2]", "[2]"))

    result = desk.debug(sample.name)

    assert result["status"] == "fixed"
    assert result["error_output"].startswith("It does not compile.")
    assert sample.name in result["error_output"]


@pytest.mark.parametrize(
    ("name", "named"), [("a.js", "nodejs.org"), ("a.go", "go.dev"), ("a.rs", "rustup.rs")]
)
def test_a_missing_toolchain_is_named_with_how_to_get_it(desk, monkeypatch, name, named):
    desk.write(name, "\n")
    monkeypatch.setenv("PATH", os.fspath(desk.folder))

    with pytest.raises(nitless.NitlessError, match=f"is missing .* install it from {named}"):
        desk.debug(name, sandbox=False)
