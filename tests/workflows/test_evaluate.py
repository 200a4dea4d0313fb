import json

import pytest

import dotcount
from dotcount.io.datasets import read_dataset
from dotcount.workflows.queries import queries_by_label
from helpers import scenes


@pytest.fixture
def heads(tmp_path):
    return scenes.write_shanghaitech(tmp_path / "part", {"test": [[(10, 10), (40, 10)], [(5, 5)]]})


def lines(path, *records):
    path.write_text("\r\n\r\n".join(map(json.dumps, records)), encoding="utf-8-sig")
    return path


FIRST = {"image": "IMG_1.jpg", "count": 3, "points": [[10, 18], [40, 19], [60, 40]]}
SECOND = {"image": r"C:\photos\img_2.JPG", "count": 1, "points": [[5, 6]]}


def test_predictions_from_another_program(cli, heads, tmp_path):
    file = lines(tmp_path / "p.jsonl", SECOND, FIRST)
    status, (line,), _ = cli("evaluate", heads, "--predictions", file, "--json")
    expected = {"images": 2, "mae": 0.5, "rmse": 0.7071, "bias": 0.5, "radius": 8}
    expected |= {"precision": 50, "recall": 66.6667, "f1": 57.1429}
    assert status == 0
    assert expected.items() <= json.loads(line).items()
    assert dotcount.evaluate(heads, predictions=file, sigma=9).recall == 100


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([FIRST], "0 lines for IMG_2.jpg"),
        ([FIRST, FIRST, SECOND], "2 lines for IMG_1.jpg"),
        ([FIRST | {"count": 4}, SECOND], "line 1: count or labels disagree"),
        ([FIRST, {"image": "IMG_2.jpg", "error": "truncated"}], "line 3: truncated"),
        ([FIRST | {"points": [[1]]}], "line 1: points"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(heads, tmp_path, records, cause):
    with pytest.raises(dotcount.DotcountError, match=cause):
        dotcount.evaluate(heads, predictions=lines(tmp_path / "p.jsonl", *records))


def test_a_split_or_examples_that_the_set_lacks_are_refused(heads):
    with pytest.raises(dotcount.DotcountError, match="its splits are test, all"):
        dotcount.evaluate(heads, "crowd", split="train")
    with pytest.raises(dotcount.DotcountError, match="no boxes"):
        dotcount.evaluate(heads, "objects")


def test_evaluate_scores_what_count_returns(cli, disc_set, tmp_path):
    records = []
    for sample in read_dataset(disc_set).splits["all"]:
        (query,) = queries_by_label(sample, 3)
        boxes = [f"--box={','.join(map(str, box))}" for box in query.examples]
        records.append(json.loads(cli("count", sample.image, *boxes, "--json")[1][0]))
    direct = dotcount.evaluate(disc_set)
    assert direct == dotcount.evaluate(disc_set, predictions=lines(tmp_path / "p.jsonl", *records))
    assert (direct.images, direct.radius) == (8, pytest.approx(24 * 2**0.5 / 2))


def test_by_default_a_model_is_not_scored_on_its_training_pictures(tiny_runs, disc_set):
    assert dotcount.evaluate(disc_set, tiny_runs["objects"]).images == 1
