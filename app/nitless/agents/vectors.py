"""Definitions that resemble the changed code, such as a twin that was not changed with it."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import PurePosixPath

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from numpy.typing import NDArray

from nitless.agents.failures import ModelError
from nitless.agents.passages import Passage
from nitless.agents.related import Snippet, distance, is_same_language
from nitless.agents.sources import Sources
from nitless.change.source import Source
from nitless.store.cache import Cache
from nitless.store.home import home

_MODEL = "Xenova/all-MiniLM-L6-v2"
_DIMENSIONS = 384
# The model reads about this much of a text.
_CHARACTERS = 600
_MOST_FILES = 100
_MOST_DEFINITIONS = 200
_SHOWN_LINES = 30
_NEIGHBOURS = 2
_LEAST_SIMILARITY = 0.5

_Vectors = NDArray[np.float32]


def by_meaning(passages: Sequence[Passage], sources: Sources, store: Cache) -> list[Snippet]:
    """The most alike first. Only the files nearest to the change are searched."""
    paths = _nearby_paths(passages, sources)
    places = [(path, lines) for path in paths for lines in _definitions(sources.read(path))]
    if not places:
        return []
    known = np.concatenate([_vectors_of(path, sources, store) for path in paths])
    scored: list[tuple[float, int]] = []
    for passage, scores in zip(passages, _embed([*map(_query, passages)]) @ known.T, strict=True):
        others = (
            (-scores[index], index)
            for index in np.argsort(-scores, kind="stable")
            if not (places[index][0] == passage.path and passage.line in places[index][1])
        )
        scored += islice(others, _NEIGHBOURS)
    best = dict.fromkeys(index for score, index in sorted(scored) if -score >= _LEAST_SIMILARITY)
    return [Snippet(places[i][0], frozenset(places[i][1][:_SHOWN_LINES])) for i in best]


def _nearby_paths(passages: Sequence[Passage], sources: Sources) -> list[str]:
    changed = (PurePosixPath(passage.path) for passage in passages)
    one_per_folder = {(path.parent, path.suffix): str(path) for path in changed}
    share, paths = max(1, _MOST_FILES // len(one_per_folder)), list[str]()
    for path in one_per_folder.values():
        alike = filter(partial(is_same_language, path), sources.change.head_entries)
        paths += islice(filter(sources.can_show, sorted(alike, key=partial(distance, path))), share)
    return list(dict.fromkeys(paths))


def _definitions(source: Source) -> list[range]:
    parents = {block.parent for block in source.blocks.all}
    return [block.lines for block in source.blocks.all if block not in parents][:_MOST_DEFINITIONS]


def _vectors_of(path: str, sources: Sources, store: Cache) -> _Vectors:
    source, key = sources.read(path), (_MODEL, sources.change.head_entries[path].oid)
    texts = [" ".join(_stripped(source, lines)) for lines in _definitions(source)]
    stored = store.get("vectors", key)
    if stored is None or len(stored) != len(texts) * _DIMENSIONS * np.float32().itemsize:
        stored = _embed(texts).tobytes()
        store.put("vectors", key, stored)
    return np.frombuffer(stored, np.float32).reshape(len(texts), _DIMENSIONS)


def _query(passage: Passage) -> str:
    new, old = passage.file.new, passage.file.old
    lines = (*_stripped(new, passage.added), *_stripped(old, passage.removed))
    return " ".join([new.blocks.symbol_at(passage.line), *lines])


def _stripped(source: Source, lines: range) -> Iterator[str]:
    return (source.lines[line - 1].strip() for line in lines)


def _embed(texts: Sequence[str]) -> _Vectors:
    # One at a time: padding to the longest of a batch wastes time and shifts the last digits.
    vectors = _embedder().embed([text[:_CHARACTERS] for text in texts], 1) if texts else ()
    return np.array(list(vectors), np.float32).reshape(len(texts), _DIMENSIONS)


@cache
def _embedder() -> TextEmbedding:
    if all(known["model"] != _MODEL for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            _MODEL, PoolingType.MEAN, True, ModelSource(hf=_MODEL), _DIMENSIONS
        )
    try:
        return TextEmbedding(_MODEL, cache_dir=str(home() / "models"))
    except (ValueError, OSError) as error:
        raise ModelError(
            f"got no similar code, as {_MODEL} could not be downloaded; check the network, or"
            " unset NITLESS_RETRIEVAL"
        ) from error
