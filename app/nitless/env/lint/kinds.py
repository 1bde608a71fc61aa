"""The kinds of lint, and pylint's names for them."""

from nitless.env.task import Kind

_UNUSED = r"(?:unused|unnecessary|unneeded|redundant|dead|superfluous|useless|unreferenced|stray)"
_NOT_USED = (
    r"(?:never|not|n't|nowhere|no longer|nothing|no \w+)\b.{0,30}"
    r"\b(?:use[ds]?|need|referenc|refer|call|access|requir|utili[sz])"
)

UNUSED_IMPORT = Kind(
    name="unused-import",
    names=(
        rf"(?:{_UNUSED}\b|{_NOT_USED}).{{0,30}}\bimport",
        rf"import.{{0,60}}(?:\b{_UNUSED}|{_NOT_USED})",
        "W0611|F401",
    ),
    hints="import unused module remove",
)
NAMING = Kind(
    name="naming",
    names=(
        r"(?:snake|camel|pascal|upper|lower|mixed|title) ?cas(?:e|ing)|cap ?words|all caps",
        r"naming|misnamed|renam|(?:invalid|bad|badly|poor|poorly|non ?standard) (?:\w+ )?name",
        r"name.{0,60}\b(?:convention|pep ?8|conform|style|capital|underscore)",
        r"C0103|N8\d\d",
    ),
    hints="name identifier capital underscore",
)
DOCSTRING = Kind(
    name="docstring",
    names=(
        r"doc ?(?:string|comment)|undocumented|document(?:ed|ation)|docs\b",
        r"(?:no|missing|lacks|without) (?:an? )?(?:descri|explanation|summary)",
        r"C011[456]|D10\d",
    ),
    hints="missing lacks describe explanation summary",
)
TRAILING_SPACE = Kind(
    name="trailing-whitespace",
    names=(
        r"trailing (?:\w+ )?(?:white ?space|space|blank|tab)",
        r"(?:white ?space|spaces?|blanks?|tabs?)\b.{0,40}\b(?:end|after|trail)",
        r"end(?:s|ing)? (?:with|in)\b.{0,30}\b(?:white ?space|space|blank|tab)",
        r"(?:extra|stray|unnecessary|superfluous) (?:white ?space|space|blank)",
        "C0303|W29[13]",
    ),
    hints="whitespace trailing end",
)
INDENTATION = Kind(
    name="indentation",
    names=(r"(?:over|under|mis|de|un)?indent|leading (?:white ?space|space)", r"W0311|E11[17]"),
    hints="space align misaligned short deep level column",
)
SHARED_LINE = Kind(
    name="multiple-statements",
    names=(
        r"(?:multiple|two|2|several|more than one|compound) statement|one ?liner",
        r"(?:same|its own|their own|a separate|separate|a new) lines?\b",
        r"(?:statement|body|if)\b.{0,40}\b(?:one|single) line|(?:one|single|in) ?line `?(?:if|for)",
        "C0321|E70[12]",
    ),
    hints="statement colon body inline split",
)
LONG_LINE = Kind(
    name="line-too-long",
    names=(
        r"too (?:long|wide)|over ?long|(?:long|wide) line|line (?:length|width)",
        r"(?:longer|wider) than",
        r"\d{2,3} ?(?:char|col)|(?:character|column|length) limit|max(?:imum)? (?:length|width)",
        "C0301|E501",
    ),
    hints="long length wide exceeds limit wrap split",
)

BY_SYMBOL = {
    "unused-import": UNUSED_IMPORT,
    "invalid-name": NAMING,
    "missing-module-docstring": DOCSTRING,
    "missing-class-docstring": DOCSTRING,
    "missing-function-docstring": DOCSTRING,
    "trailing-whitespace": TRAILING_SPACE,
    "bad-indentation": INDENTATION,
    "multiple-statements": SHARED_LINE,
    "line-too-long": LONG_LINE,
}
KINDS = tuple(dict.fromkeys(BY_SYMBOL.values()))
