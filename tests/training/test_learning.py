"""From random weights, `dotcount.train` makes a model that counts pictures it never saw."""

import pytest

import dotcount
from dotcount.core.geometry import centres
from dotcount.evaluation.metrics.localization import true_positives
from helpers import TINY, scenes

DISC, SQUARE = ("disc", "red"), ("square", "blue")
PLAIN = {"data.colour_jitter": 0, "data.grey_share": 0, "schedule.precision": "fp32"}
BRIEF = {"schedule.steps": 150, "schedule.validations": 1, "schedule.learning_rate": 3e-3}
SETTINGS = {
    "crowd": {
        "data.scale": [1, 1],
        "data.crop": 96,
        "network.residual_blocks": 0,
        "schedule.batch_size": 6,
        "schedule.learning_rate": 6e-3,
    },
    "objects": {
        "backbone.frozen_stride": 0,
        "data.views": None,
        "data.object_side": [20, 20],
        "data.blur_share": 0,
        "data.recolour_share": 0,
        "data.lumped_share": 0,
        "counting.example_side": 20,
    },
}


def scene(seed):
    kinds = {DISC: 4 + seed % 4, SQUARE: 3 + seed % 3}
    return scenes.scatter(kinds, size=(160, 128), side=20, seed=seed)


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "kinds"), [("crowd", [DISC]), ("objects", [DISC, SQUARE])])
def test_a_new_model_finds_the_wanted_kind_in_unseen_pictures(preset, kinds, tmp_path):
    rows = ["image,x1,y1,x2,y2,label"]
    for seed in range(12):
        image, boxes = scene(seed)
        image.save(tmp_path / f"{seed}.png")
        rows += [f"{seed}.png,{a},{b},{c},{d},{k[0]}" for k in kinds for a, b, c, d in boxes[k]]
    (labels := tmp_path / "labels.csv").write_text("\n".join(rows))
    settings = TINY[preset] | PLAIN | BRIEF | SETTINGS[preset]
    run = dotcount.train(labels, out=tmp_path / "run", preset=preset, settings=settings)

    counter, found, true, matched = dotcount.load(run), 0, 0, 0
    for image, boxes in map(scene, range(100, 108)):
        for kind in kinds:
            result = counter.count(image, boxes[kind][:2] if counter.takes_examples else None)
            matched += true_positives(result.points, centres(boxes[kind]), radius=7)
            found, true = found + result.count, true + len(boxes[kind])
    assert matched >= 0.9 * max(found, true)
