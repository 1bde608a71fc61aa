"""Retrieval by meaning, with the real embedding model."""

import os
from pathlib import Path

import pytest

from nitless.agents.failures import ModelError
from tests.agents.support import review, sections

pytestmark = pytest.mark.xdist_group("vectors")

# Outlives a run, so that the model is downloaded once.
DOWNLOADS = Path(__file__).parents[2] / ".tools" / "embeddings"
ORDERS = """\
function exportOrders(orders, pageSize) {
  const pageCount = Math.ceil(orders.length / pageSize);
  return writePages(orders, pageCount, pageSize);
}
"""
BASE = {
    "orders.js": ORDERS,
    "invoices.js": ORDERS.replace("Orders", "Invoices").replace("orders", "invoices"),
    "colours.js": "function darken(colour) {\n  return colour.hue('black');\n}\n",
}
HEAD = {"orders.js": ORDERS.replace("ceil", "floor")}


@pytest.fixture(scope="module")
def vectors():
    try:
        from nitless.agents import vectors

        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NITLESS_HOME", str(DOWNLOADS))
            vectors._embedder()
    except (ImportError, ModelError) as problem:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"needs the `embeddings` extra and its model: {problem}")
    return vectors


@pytest.mark.parametrize(("retrieval", "shown"), [("symbols", []), ("vectors", ["invoices.js"])])
def test_vectors_find_a_twin_that_no_name_leads_to(vectors, project, model, retrieval, shown):
    review(project.change(BASE, HEAD), model, NITLESS_RETRIEVAL=retrieval)
    assert list(sections(*model.prompts(), "related")) == shown


def test_only_a_blob_that_is_new_is_embedded(vectors, project, model, monkeypatch):
    review(project.change(BASE, HEAD), model, NITLESS_RETRIEVAL="vectors")
    embed, texts = vectors._embed, []
    monkeypatch.setattr(vectors, "_embed", lambda more: texts.extend(more) or embed(more))
    project.commit({"orders.js": ORDERS.replace("ceil", "round")})
    review(project, model, NITLESS_RETRIEVAL="vectors")
    assert {"Math.round" in text for text in texts} == {True}
    assert "invoices.js" in sections(model.prompts()[-1], "related")


def test_a_failed_download_still_lets_the_model_read_and_is_reported(
    vectors, project, model, monkeypatch
):
    class Unreachable(vectors.TextEmbedding):
        def __init__(self, *_, **__):
            raise ValueError("Could not load the model from any source.")

    monkeypatch.setattr(vectors, "TextEmbedding", Unreachable)
    monkeypatch.setattr(vectors, "_embedder", vectors._embedder.__wrapped__)
    report = review(project.change(BASE, HEAD), model, NITLESS_RETRIEVAL="vectors")
    assert (report.read_by_model, report.exit_code) == (["orders.js"], 3)
    assert "could not be downloaded" in report.failures[0].reason
