"""Working programs of which pylint has nothing to say, put together from `parts/`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from string import Template
from typing import Any

from nitless.env.probing.dice import Dice
from nitless.env.probing.templates import read_data, read_parts

LONGEST_LINE = 100
_OPENINGS = ("Report on", "Summarise", "Figures about", "Helpers for", "A look at")
_FRAME = read_data(__package__, "frame.toml")


def clean_program(dice: Dice) -> str:
    parts = dice.shuffled(_parts())[: dice.number(6, 8)]
    return _program(dice, parts)


def program_with_everything() -> str:
    spare = "".join(f"{line}\n" for line in spare_imports())
    return spare + _program(Dice("everything"), _parts())


def spare_imports() -> list[str]:
    return list(_FRAME["spare"])


def import_order(line: str) -> tuple[bool, str]:
    return line.startswith("from "), line


@cache
def _parts() -> list[Mapping[str, Any]]:
    return [part.data for part in read_parts(__package__)]


def _program(dice: Dice, parts: Sequence[Mapping[str, Any]]) -> str:
    domain = dice.pick(_FRAME["domains"])
    constants = [line for part in parts for line in part.get("constants", ())]
    top = [
        _docstring(dice),
        _imports({line for part in parts for line in part.get("imports", ())}),
        "\n".join([*constants, _sample(dice, domain)]),
    ]
    sections = [
        "\n\n".join(filter(None, top)),
        *(part["code"].strip() for part in parts),
        _main(part["use"] for part in dice.shuffled(parts)),
        'if __name__ == "__main__":\n    main(SAMPLE_$ITEMS)\n',
    ]
    return Template("\n\n\n".join(sections)).substitute(
        domain,
        Item=domain["item"].title(),
        ITEMS=domain["items"].upper(),
        small=dice.number(2, 4),
        large=dice.number(20, 60),
    )


def _docstring(dice: Dice) -> str:
    """Its length varies widely, so that the imports are not always on the same lines."""
    remarks = dice.shuffled(_FRAME["remarks"])[: dice.number(0, 12)]
    lines = [f"{dice.pick(_OPENINGS)} $title."]
    for index, remark in enumerate(remarks):
        lines += [remark] if index % 2 else ["", remark]
    return '"""' + "\n".join(lines) + ('\n"""' if remarks else '"""')


def _imports(lines: Iterable[str]) -> str:
    merged: dict[str, list[str]] = {}
    for line in sorted(lines, key=import_order):
        start, _, name = line.rpartition(" ")
        merged.setdefault(start if line.startswith("from ") else line, []).append(name)
    return "\n".join(
        f"{start} {', '.join(names)}" if start.startswith("from ") else start
        for start, names in merged.items()
    )


def _sample(dice: Dice, domain: Mapping[str, Any]) -> str:
    rows = (
        f'    {{"name": "{name}", "$group": "{dice.pick(domain["groups"])}",'
        f' "$amount": {dice.number(3, 240)}}},\n'
        for name in dice.shuffled(domain["names"])[: dice.number(2, 4)]
    )
    return f"SAMPLE_$ITEMS = [\n{''.join(rows)}]"


def _main(uses: Iterable[str]) -> str:
    head = 'def main($items):\n    """Print the report."""'
    return "\n".join([head, *(f"    print({use})" for use in uses)])
