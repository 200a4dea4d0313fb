import json
import re
import shutil

import pytest
from PIL import Image

import dotcount
from dotcount.counting import demo
from dotcount.models.folder import SHIPPED, ModelFolder
from dotcount.models.hub import DownloadError, HubFile
from helpers import videos

FILES = ["weights.safetensors", "network.onnx", "model.json"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED["crowd"], tmp_path / "copy")


def test_an_unknown_model_lists_the_known_ones():
    with pytest.raises(dotcount.DotcountError, match="people: no such model; use objects, crowd"):
        dotcount.load("people")


@pytest.mark.parametrize("name", [*FILES, *(f"near/{name}" for name in FILES)])
def test_a_damaged_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(dotcount.DotcountError, match=re.escape(str(folder / name))):
        dotcount.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(dotcount.DotcountError, match="upgrade"):
        dotcount.load(folder)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_is_within_its_size_limit(name):
    assert sum(file.stat().st_size for file in SHIPPED[name].rglob("*")) < 25e6


@pytest.fixture
def go_offline(monkeypatch):
    attempts = []

    def read(_):
        attempts.append(1)
        raise DownloadError("cannot be downloaded")

    return lambda: monkeypatch.setattr(HubFile, "read", read) or attempts


def test_crowd_counts_with_no_download_and_says_so_on_each_count(go_offline, caplog):
    attempts, crowd = go_offline(), dotcount.load("crowd")
    assert not attempts
    for _ in range(2):
        assert "no_backbone" in crowd.count(demo.PHOTO).warning_codes
    assert len(attempts) == caplog.text.count("cannot be downloaded") == 1


def test_a_fetched_crowd_model_and_its_copies_have_their_near_network(cli, go_offline, tmp_path):
    assert cli("models", "fetch", "crowd", "--to", tmp_path / "whole")[0] == 0
    attempts, whole = go_offline(), ModelFolder.find(tmp_path / "whole")
    result = dotcount.load(whole.path).count(demo.PHOTO)
    assert (result.count, result.warning_codes, attempts) == (0, (), [])
    assert whole.as_stored() == whole.whole()
    assert whole.manifest == ModelFolder.find("crowd").manifest
    assert {*whole.whole()} - {*ModelFolder.find("crowd").as_stored()} == {
        "near/backbone.safetensors"
    }


@pytest.mark.parametrize("name", ["coins.png", "coins.mp4"])
def test_a_count_with_no_backbone_is_made_again(cli, go_offline, monkeypatch, tmp_path, name):
    image, path = Image.open(demo.PHOTO).convert("RGB").crop((0, 0, 160, 128)), tmp_path / name
    image.save(path) if path.suffix == ".png" else videos.write(path, [image])

    def codes():
        (line,) = cli("count", path, "--model", "crowd", "--json", "--out", tmp_path / "out")[1]
        return json.loads(line).get("warning_codes", [])

    go_offline()
    assert "no_backbone" in codes()
    monkeypatch.undo()
    assert "no_backbone" not in codes()


def test_learning_with_no_backbone_is_refused(go_offline, disc_set, tmp_path):
    go_offline()
    with pytest.raises(dotcount.ModelError, match="cannot be downloaded"):
        dotcount.learn(disc_set, out=tmp_path / "mine", model="crowd")
    assert not (tmp_path / "mine").exists()


def test_the_card_names_the_sets_that_only_the_near_network_learned_from(cli):
    card = "\n".join(cli("models")[1]).partition("crowd:")[2]
    assert "people, hard_hats" in card
