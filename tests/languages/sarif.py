"""SARIF files as other tools write them."""

import json


def result(uri, line=1, rule="R1", text="It is wrong.", **fields):
    artifact = uri if isinstance(uri, dict) else {"uri": uri}
    place = {"artifactLocation": artifact} | ({"region": {"startLine": line}} if line else {})
    return {
        "ruleId": rule,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    } | fields


def log(*results, tool="Vet", rules=(), **fields):
    run = {"tool": {"driver": {"name": tool, "rules": rules}}, "results": results} | fields
    return json.dumps({"version": "2.1.0", "runs": [run]})
