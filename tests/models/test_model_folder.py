import json
import re
import shutil

import pytest

import dotcount
from dotcount.counting import demo
from dotcount.models.folder import SHIPPED, ModelFolder
from dotcount.models.hub import DownloadError, HubFile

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


def test_a_count_with_no_backbone_is_made_again(cli, go_offline, monkeypatch, tmp_path):
    def codes():
        (line,) = cli("count", demo.PHOTO, "--model", "crowd", "--json", "--out", tmp_path)[1]
        return json.loads(line)["warning_codes"]

    go_offline()
    assert "no_backbone" in codes()
    monkeypatch.undo()
    assert codes() == []
