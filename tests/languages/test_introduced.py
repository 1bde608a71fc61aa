"""What is new, what is suppressed, and what is left alone, outside Python."""

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("language-cases")
TWICE = "export const rates = { eur: 1, eur: 2 };\n"
FILLER = "".join(f"export const v{n} = {n};\n" for n in range(20))
BASH = "#!/bin/bash\n"
CD = "cd build\n"
ACTION = "name: Greet\ndescription: Greets\nruns:\n  using: composite\n  steps:\n"
STEP = '    - run: echo "${{ github.event.issue.title }}"%s\n      shell: bash\n'


def js(base, head, *comments):
    return Case({"a.js": base} if base else {}, {"a.js": head}, comments)


def sh(base, head, *comments):
    return Case({"a.sh": BASH + base} if base else {}, {"a.sh": BASH + head}, comments)


def new(name, text, *comments):
    return Case({}, {name: text}, comments)


CASES = {
    "an old fault": js(TWICE, FILLER + TWICE),
    "an old fault, reformatted": js("f({ a: 1, a: 2 });\n", "f({\n  a: 1,\n  a: 2,\n});\n"),
    "a second one": js(TWICE, TWICE + TWICE.replace("rates", "fees"), "js-duplicate a.js:2"),
    "moved to another file": Case(
        {"a.js": FILLER + "export const z = { k: 1, k: 3 };\n"},
        {"a.js": FILLER, "b.ts": "export const z = { k: 1, k: 3 };\n"},
    ),
    "renamed": Case({"a.js": TWICE + FILLER * 2}, {"a.js": None, "b.mjs": TWICE + FILLER * 2}),
    "an import that is still needed": js(
        f'import tax from "tax";\n{FILLER}tax.add();\n',
        f"{FILLER}tax.add();\n",
        "js-undefined-name a.js:1 a.js:21",
    ),
    "a variable made constant": js(
        f"let n = 0;\n{FILLER}n++;\n",
        f"const n = 0;\n{FILLER}n++;\n",
        "js-assigns-constant a.js:1 a.js:22",
    ),
    "a helper that is not imported": js(
        "", "export default fmtPrice(1);\n", "js-undefined-name a.js:1"
    ),
    "what a page supplies": js(
        "", "export default gtag(Stripe, dataLayer.x, __DEV__, document);\n"
    ),
    "a declared global": js("", "/* global shipping */\nexport default shipping;\n"),
    "a plain script": js("", "var total = shipping;\n"),
    "style": js("", "var unused = 1\nif (unused == '1') {}\n"),
    "a loop that reads": js("", "while (m = re.exec(text)) node.state = node.state;\n"),
    "dead code": js("", "function f() {\n  return;\n  a();\n  b();\n}\n", "js-unreachable a.js:3"),
    "minified": js("", "debugger;" + "a();" * 500 + "\n"),
    "JSX": js("", "export default () => <a style={{ top: 1 }} />;\n"),
    "a return in CommonJS": js("", "if (require.main !== module) return;\n"),
    "types": new(
        "a.tsx", "export const f = <T,>(a: T): T => a;\ndebugger;\n", "js-debugger a.tsx:2"
    ),
    "declarations": new("a.d.ts", "export const version: string;\n"),
    "Flow": js("", "// @flow\nexport const f = (a: ?string) => a;\n"),
    "a template": js("", "var user = {{ user }};\n"),
    "broken before too": js("let (;\n", "let (;\n" + TWICE),
    "a line separator": js("", 'let a = "\u2028é";\rlet b;\ndebugger;\n', "js-debugger a.js:2"),
    "next line off": js("", "// eslint-disable-next-line no-dupe-keys -- meant\n" + TWICE),
    "this line off": js("", "debugger; // oxlint-disable-line\n"),
    "another rule off": js("", "debugger; // eslint-disable-line semi\n", "js-debugger a.js:1"),
    "file off in the change": js(FILLER, "/* eslint-disable */\n" + TWICE, "js-duplicate a.js:2"),
    "file off before": js("/* eslint-disable */\n", "/* eslint-disable */\n" + TWICE),
    "new lines off": js(FILLER, f"/* eslint-disable no-dupe-keys */\n{TWICE}/* eslint-enable */\n"),
    "all off and on": js(
        FILLER, f"/* eslint-disable */\n{TWICE}/* eslint-enable */\n", "js-duplicate a.js:2"
    ),
    "a new script off": sh("", f"# shellcheck disable=SC2164\nls\n{CD}"),
    "off with odd spaces": sh(
        "ls\n", f"#\u200bshellcheck\u00a0disable=all\nls\n{CD}", "shell-unchecked-cd a.sh:4"
    ),
    "a spaced shebang": new("run", f"#!  /bin/bash\n{CD}ls\n", "shell-unchecked-cd run:2"),
    "a tag in a string": js("f('<%');\n", "f('<%');\nlet (;\n", "js-syntax-error a.js:2"),
    "a template's tag": js("", "{% if user %}\nf();\n{% endif %}\n"),
    "an old cd": sh(CD, f"echo start\n{CD}"),
    "set -e removed": sh(f"set -e\nls\n{CD}", f"ls\n{CD}", "shell-unchecked-cd a.sh:2 a.sh:3"),
    "quotes removed": sh('rm -r "$1"\n', "rm -r $1\n", "shell-unquoted-removal a.sh:2"),
    "harmless without quotes": sh("", "echo $1 $@\nrm -f ./a; ls $2\n"),
    "one removal": sh("", "rm -r $1/\n", "shell-dangerous-removal a.sh:2"),
    "set by what it sources": sh("", '. ./settings\necho "$target"\n'),
    "by its shebang": new("run", f"#!/usr/bin/env bash\n{CD}ls\n", "shell-unchecked-cd run:2"),
    "zsh": new("a.sh", f"#!/bin/zsh\n{CD}"),
    "its dialect": new("a.sh", "#!/bin/sh\n# shellcheck shell=bash\n[[ -f a ]]\n"),
    "next command off": sh("ls\n", f"ls\n# shellcheck disable=SC2164\n{CD}"),
    "only that command": sh(
        "ls\n", f"ls\n# shellcheck disable=SC2164\nls\n{CD}", "shell-unchecked-cd a.sh:5"
    ),
    "a new function off": sh("ls\n", f"ls\n# shellcheck disable=2164\nf() {{\n  {CD}  ls\n}}\n"),
    "script off in the change": sh(
        "ls\n", f"# shellcheck disable=all\nls\n{CD}", "shell-unchecked-cd a.sh:4"
    ),
    "script off before": sh(
        "# shellcheck disable=SC2164\nls\n", f"# shellcheck disable=SC2164\nls\n{CD}"
    ),
    "an action": new("action.yml", ACTION + STEP % "", "workflow-injection action.yml:6"),
    "an old injection": Case(
        {"action.yml": ACTION + STEP % ""}, {"action.yml": "#\n" + ACTION + STEP % ""}
    ),
    "step off": new("action.yml", ACTION + STEP % " # zizmor: ignore[template-injection]"),
    "action off": new(
        "action.yml",
        "# zizmor: ignore[template-injection]\n" + ACTION + STEP % "",
        "workflow-injection action.yml:7",
    ),
    "another product's action": new("action.yml", "steps: [\n"),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory, tools):
    return review_cases(tmp_path_factory.mktemp("cases"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_case(comments, name):
    assert comments[name] == CASES[name].comments
