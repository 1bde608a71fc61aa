"""`--format json`. Fields may be added; none may change its meaning."""

import json
from dataclasses import asdict

from nitless.review.report import Report

_FORMAT_VERSION = 1


def to_json(report: Report) -> str:
    return dump(
        {
            "version": _FORMAT_VERSION,
            "base": report.base,
            "head": report.head,
            "working_tree": report.change.revisions.working_tree is not None,
            "complete": report.complete,
            "findings": [asdict(finding) for finding in report.findings],
            "withheld": [
                asdict(held.finding)
                | {"inline": False, "reason": held.reason, "learned": held.is_learned}
                for held in report.withheld
            ],
            "skipped": [asdict(each) for each in (*report.failures, *report.left_out)],
            "sandbox": asdict(report.sandbox) if report.sandbox else None,
            "usage": {
                "files_checked": len(report.checked),
                "files_read_by_model": len(report.read_by_model),
                **(asdict(report.model.usage) if report.model else {}),
            },
        }
    )


def dump(document: object) -> str:
    # The Actions runner obeys `##[` anywhere in a line. Escaped, it is still the same JSON.
    return json.dumps(document, indent=2).replace("##[", "##\\u005b")
