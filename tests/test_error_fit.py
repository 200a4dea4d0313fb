"""The recipe that fits the expected error, and the benchmark that scores it."""

import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import dotcount
from dotcount.core.error_model import Signals
from dotcount.models.folder import ModelFolder
from helpers import scenes

ROOT = Path(__file__).parents[1]


@pytest.fixture
def errors(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.syspath_prepend(ROOT / "recipes")
    return import_module("errors")


@pytest.fixture
def sets(errors):
    """Each unsure dot comes with two misses, and the other signals mean nothing."""
    rng, checked = np.random.default_rng(0), import_module("trust").CheckedCount
    return {
        name: [checked(Signals(100, n, *rng.uniform(0, 9, 3)), 100 + 2 * n) for n in range(30)]
        for name in "abc"
    }


def test_the_fit_finds_the_signal_that_matters_and_spares_most_right_counts(errors, sets):
    model = errors.fit(sets)
    assert model.weights == (0, 2, 0, 0, 0)
    table = errors.table(sets, dict.fromkeys(sets, model))
    assert "| **All** | 51 of 51 | 0 of 18 |" in table


def test_a_released_model_counts_with_no_fit_and_gains_one_with_no_other_change(
    errors, sets, tmp_path
):
    folder = shutil.copytree(ROOT / "tests/fixtures/v1/objects", tmp_path / "model")
    image, boxes = scenes.discs(5, size=(200, 160), side=24)
    before, old = dotcount.load(folder).count(image, boxes[:2]), ModelFolder.find(folder).manifest
    errors.fit_into(str(folder), sets)
    after, new = dotcount.load(folder).count(image, boxes[:2]), ModelFolder.find(folder).manifest
    assert new == old.model_copy(update={"error_model": errors.fit(sets)})
    assert (before.expected_error, before.count) == (None, after.count)
    assert after.expected_error == round(2 * after.signals.unsure, 1)


@pytest.mark.parametrize("name", ["objects", "crowd"])
def test_each_shipped_model_has_a_fit(name):
    assert ModelFolder.find(name).manifest.error_model
