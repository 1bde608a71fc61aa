"""Formats may gain fields, so what is read today need only contain what was kept."""

import json


def load(file):
    text = file.read_text(encoding="utf-8")
    return [*map(json.loads, text.splitlines())] if file.suffix == ".jsonl" else json.loads(text)


def lost(kept, today, varying=(), where=""):
    """Where `today` lacks a value of `kept`. A field in `varying` need only keep its type."""
    if isinstance(kept, dict) and isinstance(today, dict):
        pairs = [(key, value, today.get(key, ...)) for key, value in kept.items()]
    elif isinstance(kept, list) and isinstance(today, list | tuple) and len(kept) == len(today):
        pairs = zip(range(len(kept)), kept, today, strict=True)
    else:
        may_vary = where.rpartition(".")[2] in varying and type(kept) is type(today)
        return [] if may_vary or kept == today else [f"{where}: {kept!r} is now {today!r}"]
    return [each for key, old, new in pairs for each in lost(old, new, varying, f"{where}.{key}")]
