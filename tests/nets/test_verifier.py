"""The verifier's network, and the recipe that teaches it."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch

from dotcount.core.objects import Objects
from dotcount.models.sqlnet.descriptors import LAYOUT_PARTS, TONES
from dotcount.models.sqlnet.lineup import Lineup
from dotcount.nets.sqlnet.comparison import compare
from dotcount.nets.sqlnet.verifier import Verifier

CHANNELS = [4, 6]
WIDTH = 2 * sum(CHANNELS) + LAYOUT_PARTS * CHANNELS[0] + 3 * TONES


@pytest.fixture
def recipes(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "recipes")
    return import_module("lineups"), import_module("verifier")


def lineup(seed, number, signs=(1, 1, -1)):
    """Even rows are of the examples' kind, odd rows of another, and the head likes them all."""
    rng = np.random.default_rng(seed)
    kinds = rng.normal(size=(2, WIDTH))
    shown = kinds[(np.array(signs) < 0).astype(int)] + rng.normal(0, 0.2, (len(signs), WIDTH))
    found = kinds[np.arange(number) % 2] + rng.normal(0, 0.2, (number, WIDTH))
    places = rng.uniform([0, 0, 30, 30, 1], [300, 300, 40, 40, 1], (number, 5))
    examples = shown, np.full((len(signs), 2), 35), np.array(signs)
    made = Lineup.of(examples, found, places, rng.uniform(0.6, 0.95, (number, 2)))
    return Lineup._make(map(torch.from_numpy, made))


def logits(verifier, asked):
    return verifier(*(part[None] for part in asked))[0][0].detach()


def lesson(lineups, seed, number, signs=(1, 1, -1)):
    rows = torch.arange(number)
    owners = torch.where(rows % 2 == 0, rows // 2, lineups.NOBODY)
    return lineups.Lesson(
        compare(CHANNELS, *lineup(seed, number, signs)), owners, (number + 1) // 2
    )


@pytest.fixture
def opinionated():
    torch.manual_seed(0)
    verifier = Verifier(CHANNELS, 16)
    torch.nn.init.normal_(verifier.strict.correction.weight)
    return verifier


@pytest.mark.parametrize("number", [1, 2, 50])
def test_untrained_it_changes_no_score(number):
    asked = lineup(0, number, signs=(1,))
    torch.testing.assert_close(logits(Verifier(CHANNELS, 16), asked).sigmoid(), asked.scores[:, 0])


def test_the_order_of_the_examples_does_not_matter_and_their_signs_do(opinionated):
    asked = lineup(0, 9)
    expected = logits(opinionated, asked)
    turned = Lineup(*(part.flip(0) for part in asked[:3]), *asked[3:])
    torch.testing.assert_close(logits(opinionated, turned), expected, atol=1e-4, rtol=0)
    assert (logits(opinionated, asked._replace(signs=-asked.signs)) - expected).abs().max() > 0.1


def test_lessons_in_one_batch_do_not_see_each_other(recipes, opinionated):
    lineups, recipe = recipes
    lessons = [lesson(lineups, 0, 3, (1,)), lesson(lineups, 1, 40), lesson(lineups, 2, 1)]
    seen, owners = recipe.joined(lessons)
    apart = torch.cat([opinionated.strict(each.seen) for each in lessons])
    torch.testing.assert_close(opinionated.strict(seen), apart, atol=1e-4, rtol=0)
    assert owners[owners != lineups.NOBODY].tolist() == list(range(23))


def test_each_object_gets_one_candidate_before_any_gets_two(recipes):
    boxes = np.array([[0, 0, 20, 20], [12, 0, 32, 20], [100, 0, 120, 20]], float)
    points = np.array([[10, 10], [15, 10], [8, 10], [60, 10]], float)
    found = Objects.around(points, np.full((4, 2), 20.0), np.array([0.9, 0.5, 0.2, 0.9]))
    assert recipes[0].owners_of(found, boxes).tolist() == [0, 1, 0, -1]
    assert recipes[0].owners_of(found, boxes[:0]).tolist() == [-1] * 4


def test_the_candidates_of_one_object_share_one_unit_by_their_odds(recipes):
    shares = recipes[1].targets(torch.tensor([3.0, 1, 0.1, 9]).log(), torch.tensor([0, 0, 1, -1]))
    assert shares.tolist() == pytest.approx([0.75, 0.25, 1, 0])


@pytest.mark.slow
def test_it_learns_to_reject_a_second_kind_among_kinds_that_it_never_saw(recipes, monkeypatch):
    lineups, recipe = recipes
    monkeypatch.setattr(recipe, "_RATE", 0.05)
    monkeypatch.setattr("descent._WARMUP_STEPS", 5)
    torch.manual_seed(0)
    verifier = Verifier(CHANNELS, 16)
    recipe.fit(verifier.strict, [lesson(lineups, seed, 8, (1, 1)) for seed in range(8)], epochs=50)
    asked = lineup(99, 12, (1, 1))
    strict = verifier.strict(compare(CHANNELS, *asked)).detach()
    assert (strict > 0).tolist() == [True, False] * 6
    torch.testing.assert_close(logits(verifier, asked), (strict + asked.scores[:, 0].logit()) / 2)
