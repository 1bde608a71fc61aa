"""Every rule that the installed analyzers have, named as findings name them."""

import json
import subprocess

from bandit.core.extension_loader import MANAGER
from pylint.lint import PyLinter
from ruff import find_ruff_bin
from ty import find_ty_bin


def tool_rules() -> list[str]:
    return sorted({*_ruff(), *_ty(), *_pylint(), *_bandit()})


def _ruff() -> list[str]:
    listing = subprocess.check_output([find_ruff_bin(), "rule", "--all", "--output-format=json"])
    return [
        f"ruff/{rule['code']}"
        for rule in json.loads(listing)
        if rule["code"] and {"Removed", "Deprecated"}.isdisjoint(rule["status"])
    ]


def _ty() -> list[str]:
    listing = subprocess.check_output([find_ty_bin(), "explain", "rule", "--output-format=json"])
    return [f"ty/{rule['name']}" for rule in json.loads(listing)]


def _pylint() -> list[str]:
    linter = PyLinter()
    linter.load_default_plugins()
    # Fatal and informational messages are about pylint's own run, not about the code.
    return [f"pylint/{m.symbol}" for m in linter.msgs_store.messages if m.msgid[0] not in "FI"]


def _bandit() -> list[str]:
    return [f"bandit/{code}" for code in (*MANAGER.plugins_by_id, *MANAGER.blacklist_by_id)]
