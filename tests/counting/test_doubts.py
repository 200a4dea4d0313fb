"""A count's expected error, and the warnings that come from the pixels."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from dotcount.core.error_model import ErrorModel, Signals
from dotcount.core.examples import Examples
from dotcount.core.geometry import boxes_around
from dotcount.core.objects import Objects
from dotcount.core.prompt import Prompt
from dotcount.core.proposals import Proposals
from dotcount.core.record import Record
from dotcount.core.regions import Regions
from dotcount.counting.counter import Counter
from dotcount.counting.doubts.looks import look_over
from dotcount.counting.doubts.signals import signals_of
from dotcount.counting.selection import select
from dotcount.io.crops import cut_crops
from dotcount.io.images import Picture
from dotcount.results.table import row_of
from dotcount.training.presets import load_preset
from helpers.engines import SpotEngine, spots

MODEL = ErrorModel(weights=(0.1, 2, 1, 1, 0.5), large=0.25)
AGAR, CREAM = (150, 110, 50), (235, 225, 195)
APART = [(60 + 50 * column, 60 + 50 * row) for row in range(2) for column in range(6)]


def proposed(points, needs=0.0, side=24, model=MODEL):
    points = np.reshape(points, (-1, 2)).astype(float)
    boxes = boxes_around(points, np.reshape(side, (-1, 1)))
    objects = Objects.of(points, boxes).with_data(needs=np.full(len(points), needs, float))
    return Proposals(objects, (400, 300), ("object",), True, error_model=model)


def test_each_signal_counts_its_own_kind_of_trouble():
    points = [(20, 20), (26, 20), (100, 20), (200, 20), (300, 20), (350, 20)]
    proposals = proposed(points, [0, 0.1, 0.3, 0, 0.8, 0.97], [24, 24, 24, 48, 24, 24])
    result = select(proposals)
    assert result.signals == pytest.approx(Signals(4, 0.4, 0.2, overlapping=2, odd_sized=1))
    assert (result.expected_error, result.warning_codes) == (3.9, ("large_error",))
    assert result.to_dict()["expected_error"] == row_of(Record.of(result))["expected_error"] == 3.9
    assert result[:2].expected_error is None


def test_only_what_lies_in_the_regions_adds_to_the_error():
    proposals = proposed(APART, [0.0] * 6 + [0.4] * 6)
    assert select(proposals).warning_codes == ("large_error",)
    top = select(proposals, regions=Regions.of([("top", (0, 0, 400, 80))]))
    assert (top.count, top.expected_error, top.warnings) == (6, 0.6, ())


@pytest.mark.parametrize(("needs", "codes"), [([], ()), ([0.9], ()), ([0.6] * 3, ("large_error",))])
def test_a_count_of_nothing_is_doubted_only_beside_near_misses(needs, codes):
    result = select(proposed(APART[: len(needs)], needs))
    assert (result.count, result.warning_codes) == (0, codes)
    assert result.to_dict()["expected_error"] == pytest.approx(len(needs) - sum(needs))


def test_a_model_with_no_fit_gives_no_figure():
    line = select(proposed(APART, 0.4, model=None)).to_dict()
    assert line["count"] == 12
    assert not {"expected_error", "warnings"} & set(line)


@given(st.lists(st.floats(0, 1), max_size=12), st.floats(0.01, 0.99))
def test_signals_are_never_negative_or_more_than_the_candidates(needs, sensitivity):
    signals = signals_of(proposed(APART[: len(needs)], needs).objects, sensitivity)
    assert signals.dots == sum(each < sensitivity for each in needs)
    assert all(0 <= signal <= len(needs) for signal in signals)


def test_the_signals_of_heads_go_by_their_scores_and_not_their_ranks():
    points = np.array([(0.0, 0), (5, 0), (50, 0), (90, 0), (130, 0)])
    heads = Objects.of(points, None, "person", np.array([0.9, 0.8, 0.6, 0.3, 0.2]))
    signals = signals_of(heads.with_data(needs=np.array([0, 0.1, 0.4, 0.6, 0.99])), 0.5)
    assert signals == pytest.approx(Signals(dots=3, unsure=0.21, passed_over=0.09, overlapping=2))


@pytest.mark.parametrize(("error", "expected"), [(0, 5), (20, 20), (100, 80)])
def test_three_checked_pictures_move_the_error_three_quarters_of_the_way(error, expected):
    signals = Signals(dots=100, unsure=5)
    assert MODEL.expected(signals) == 20
    assert MODEL.refined(signals, error, pictures=3).expected(signals) == expected


def test_a_refined_error_serves_only_the_models_own_examples():
    image, config = spots(APART, (400, 300), 12), load_preset("objects")
    own = Examples(crops=tuple(cut_crops(Picture(image), Prompt.of({"egg": [(48, 48, 72, 72)]}))))
    refined = MODEL.model_copy(update={"weights": (0.5, 0, 0, 0, 0)})
    counter = Counter(config, SpotEngine(config), own, None, MODEL, refined)
    assert counter.count(image).expected_error == 6
    assert counter.count(image, [(48, 48, 72, 72)]).expected_error == 1.2


def plate(points, colour=CREAM, ground=AGAR, patch=None):
    pen = ImageDraw.Draw(image := Image.new("RGB", (400, 300), ground))
    for x, y in points:
        pen.ellipse((x - 12, y - 12, x + 11, y + 11), colour)
    if patch:
        pen.rectangle(patch, colour)
    return image


def glare():
    """A patch of the colonies' colour, which fades into the agar."""
    blurred = plate([], patch=(40, 135, 360, 290)).filter(ImageFilter.GaussianBlur(20))
    blurred.paste(plate(APART).crop((0, 0, 400, 124)))
    return blurred


def codes(image, found):
    crops = cut_crops(Picture(plate(APART)), Prompt.of([(48, 48, 72, 72)]))
    prompt = Prompt.of(saved=Examples(crops=tuple(crops)))
    return [warning.code for warning in look_over(image, prompt, proposed(found))]


TOUCHING = [(60 + 24 * step, 200) for step in range(12)]
FUSED = [(60 + 10 * step, 200 + 20 * row) for step in range(24) for row in range(2)]
LAWN = (60, 160, 340, 260)


@pytest.mark.parametrize(
    ("image", "found", "expected"),
    [
        pytest.param(plate(APART), APART, [], id="apart"),
        pytest.param(plate(TOUCHING), TOUCHING, [], id="touching"),
        pytest.param(plate([]), [], [], id="empty"),
        pytest.param(plate(APART, patch=(0, 200, 400, 300)), APART, [], id="on a pale bench"),
        pytest.param(plate(APART).point(lambda v: 0.85 * v), APART, [], id="in dimmer light"),
        pytest.param(plate(APART).point(lambda v: v - 90), APART, [], id="much darker"),
        pytest.param(plate(APART + FUSED), APART + FUSED[::6], ["merged"], id="fused"),
        pytest.param(plate(APART, patch=LAWN), APART, ["merged"], id="beside a lawn"),
        pytest.param(glare(), APART, [], id="beside glare"),
        pytest.param(plate([], patch=LAWN), [], ["merged"], id="only a lawn"),
        pytest.param(plate(APART, (165, 125, 70)), APART, ["unlike_examples"], id="bubbles"),
        pytest.param(plate([], ground="navy"), [], ["unlike_examples"], id="no plate"),
    ],
)
def test_the_pixels_show_what_a_sure_network_does_not(image, found, expected):
    assert codes(image, found) == expected


def test_colonies_with_darker_centres_still_show_a_lawn():
    pen = ImageDraw.Draw(image := plate(APART, patch=LAWN))
    for x, y in APART:
        pen.rectangle((x - 3, y - 3, x + 2, y + 2), (200, 185, 150))
    assert codes(image, APART) == ["merged"]


def test_a_mosaic_is_judged_by_its_overview():
    prompt = Prompt.of([(480, 480, 720, 720)])
    found = replace(proposed(10 * np.array(APART), side=240), size=(4000, 3000))
    assert [each.code for each in look_over(plate(APART, patch=LAWN), prompt, found)] == ["merged"]
