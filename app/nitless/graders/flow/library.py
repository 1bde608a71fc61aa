"""What well-known functions do with their arguments. Any other gives back no request data."""

import re
from dataclasses import replace

from nitless.graders.flow.calls import Call, key_of
from nitless.graders.flow.guards import URL_PARTS
from nitless.graders.flow.strings import concatenated, filled
from nitless.graders.flow.values import (
    ANY_HARM,
    CLEAN,
    LAST,
    Harm,
    Shape,
    Value,
    either,
    mixed,
    record,
    rows,
)
from nitless.graders.injection.pasting import BRACE_FIELD

_SAME = re.compile(
    r"str|bytes|bytearray|os\.fspath|(copy\.)(deep)?copy|textwrap\.dedent|re\.compile|compile"
    r"|urllib\.(parse\.unquote(_plus)?|request\.Request)|os\.path\.expand(user|vars)"
    r"|django\.utils\.encoding\.(force|smart)_\w+"
)
_CONVERTS = re.compile(
    r"list|tuple|set|frozenset|sorted|reversed|iter|next|repr|format|min|max|ast\.literal_eval"
    r"|(json|ujson|orjson)\.(loads?|dumps)|yaml\.safe_load|base64\.\w{0,20}decode\w*|bytes\.fromhex"
    r"|binascii\.(unhexlify|a2b_\w+)|(zlib|gzip)\.decompress|codecs\.decode|urllib\.parse\.urljoin"
)
_SPLITS = re.compile(r"os\.path\.(split|splitext|dirname)|shlex\.split|urllib\.parse\.parse_qsl?")
_JOINS_PATH = re.compile(r"(os\.path|posixpath)\.join|pathlib\.\w*Path")
_RESOLVES = re.compile(r"(os\.path|posixpath)\.(realpath|abspath|normpath)")
_SANITISERS = [
    (re.compile(pattern), frozenset(harms))
    for pattern, harms in (
        (r"(shlex|pipes)\.(quote|join)", [Harm.SHELL]),
        (r"(os\.path|posixpath)\.basename|(.*\.)?safe_join|io\.(Bytes|String)IO", [Harm.PATH]),
        (r"(html|markupsafe|flask|django\.utils\.html)\.(conditional_)?escape", [Harm.HTML]),
        (r"(bleach|nh3)\.clean", [Harm.HTML]),
        (r"urllib\.parse\.quote", ANY_HARM - {Harm.PATH}),
        (r"(.*\.)?(secure_filename|get_valid_filename|slugify)", ANY_HARM),
    )
]
_SAME_METHODS = frozenset(
    {"strip", "lstrip", "rstrip", "lower", "upper", "title", "capitalize", "casefold", "copy"}
    | {"encode", "decode", "removeprefix", "removesuffix", "expanduser", "absolute", "as_posix"}
    | {"dict", "to_dict", "model_dump", "read", "readline", "readlines", "getvalue", "geturl"}
)
_PART_METHODS = ("split", "rsplit", "splitlines", "partition", "rpartition", "values", "chunks")
_LOOKUPS = ("get", "getlist", "getall", "pop", "setdefault")
_ESCAPED = {"<": Harm.HTML, "/": Harm.PATH}


def result_of(call: Call) -> Value:
    name, first = call.qualified, call.argument(0, "url")
    if _SAME.fullmatch(name):
        return first
    if _CONVERTS.fullmatch(name):
        if Shape.MAPPING in first.shape and "." not in name:
            return first.item()
        return first if Shape.ROWS in first.shape else call.everything
    if _SPLITS.fullmatch(name):
        parts = first.part(None)
        return record({0: parts, 1: parts.without([Harm.PATH])}) if "path.sp" in name else parts
    if _JOINS_PATH.fullmatch(name):
        return replace(call.everything, shape=Shape.PATH)
    if _RESOLVES.fullmatch(name):
        return replace(mixed(first), shape=Shape.RESOLVED)
    for pattern, harms in _SANITISERS:
        if pattern.fullmatch(name):
            return call.everything.without(harms)
    match name:
        case "urllib.parse.urlparse" | "urllib.parse.urlsplit":
            return first.part(URL_PARTS)
        case "dict":
            named = {key: value for key, value in call.arguments.items() if isinstance(key, str)}
            return record(dict(named.items()), mixed(call.argument(0), call.spread))
        case "enumerate":
            return rows(CLEAN, first.item())
        case "zip":
            return rows(*(each.item() for each in call.arguments.values()))
        case "getattr":
            return either([first.part(key_of(call.written(1))), call.argument(2)])
        case "re.sub":
            return _substituted(first, call.argument(2, "string"))
    return _of_method(call) if call.is_method else CLEAN


def _of_method(call: Call) -> Value:
    receiver, first = call.receiver, call.argument(0)
    if call.name in _SAME_METHODS:
        return receiver
    if call.name in _PART_METHODS:
        return _pieces(call)
    if call.name in _LOOKUPS:
        found = receiver.part(key_of(call.written(0, "key")))
        if call.written("type") and getattr(call.written("type"), "id", "") != "str":
            return found.without(ANY_HARM)
        return either([found, call.argument(1, "default")])
    match call.name:
        case "format":
            return filled(receiver, BRACE_FIELD, call.arguments, call.spread)
        case "format_map":
            return filled(receiver, BRACE_FIELD, first.fields, Value(first.loose))
        case "join":
            is_list = first.fields and not first.shape
            items = [*first.fields.values(), Value(first.loose)] if is_list else [first.item()]
            return concatenated(part for item in items for part in (item, receiver))
        case "replace" if (first.text, call.argument(1).text) == ("'", "''"):
            return replace(mixed(receiver), shape=Shape.DOUBLED)
        case "replace":
            kept = receiver.without([_ESCAPED[first.text]] if first.text in _ESCAPED else [])
            return concatenated([kept, call.argument(1)])
        case "sub":
            return _substituted(receiver, call.argument(1, "string"))
        case "keys":
            return _keys(receiver)
        case "items" | "lists" | "multi_items":
            return rows(_keys(receiver), receiver.part(None))
        case "joinpath" | "with_suffix":
            return replace(mixed(receiver, call.everything), shape=Shape.PATH)
        case "resolve":
            return replace(mixed(receiver), shape=Shape.PATH | Shape.RESOLVED)
    return CLEAN


def _pieces(call: Call) -> Value:
    """What follows a name's last slash or dot cannot climb out of a folder."""
    pieces, separator = call.receiver.part(None), call.argument(0).text
    is_from_right = call.name.startswith("r")
    if separator not in ("/", ".") or not (is_from_right or 1 not in call.arguments):
        return pieces
    ends = {"rsplit": [LAST, 1], "rpartition": [LAST, 2], "split": [LAST, 0]}.get(call.name, [])
    return record({end: pieces.part(end).without([Harm.PATH]) for end in ends}, pieces)


def _keys(mapping: Value) -> Value:
    return mapping.item() if Shape.MAPPING in mapping.shape else Value(mapping.loose).item()


def _substituted(pattern: Value, text: Value) -> Value:
    """Only taking out all but the listed characters makes text safe."""
    return mixed(text).without(ANY_HARM if pattern.text.startswith(("[^", r"\W", r"\D")) else [])
