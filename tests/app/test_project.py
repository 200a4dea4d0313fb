"""Counting and saving, without a server."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import tifffile

from dotcount.app.project import store
from dotcount.app.project.edits import folder as folder_edits
from dotcount.app.project.edits import labels as label_edits
from dotcount.app.project.edits import picture as edits
from dotcount.app.project.jobs import Job, count_all
from dotcount.app.project.project import Project
from dotcount.app.project.snapshot import Snapshot
from dotcount.core.errors import DotcountError
from dotcount.models.engines.onnx_runtime import OnnxEngine
from dotcount.review.pins import places
from helpers import stand_in, wells
from helpers.app import do, tuned_model


@pytest.mark.parametrize("model", ["objects", "crowd"])
def test_the_slider_gives_what_the_library_does(model, project, crowd_photo, request):
    """Away from 0.5, a crowd's count is scaled from one that was rounded."""
    boxes = [(100, 100, 130, 140)] if model == "objects" else []
    scene, totals = request.getfixturevalue(model).encode(crowd_photo), set()
    shutil.copy(crowd_photo, project.folder)
    project.pictures.rescan()
    draws = [edits.Draw(box=box, label=0) for box in boxes]
    do(project, crowd_photo.name, folder_edits.SetModel(model=model), *draws)
    for sensitivity in (0.05, 0.5, 0.9):
        dots = do(project, crowd_photo.name, edits.SetSensitivity(sensitivity=sensitivity))
        found, expected = places(dots.final), scene.count(boxes, sensitivity=sensitivity).points
        assert abs(len(found) - len(expected)) <= (model == "crowd" and sensitivity != 0.5)
        np.testing.assert_allclose(found[: len(expected)], expected[: len(found)], atol=0.01)
        totals.add(len(found))
    assert len(totals) > 1


@pytest.fixture
def graphs(monkeypatch):
    """The name of each graph that has been run."""
    graphs, run = [], OnnxEngine.run

    def spy(engine, graph, **inputs):
        graphs.append(graph)
        return run(engine, graph, **inputs)

    monkeypatch.setattr(OnnxEngine, "run", spy)
    return graphs


def test_a_further_box_of_much_the_same_size_needs_no_encoding(project, discs, graphs):
    first, *others = discs["a.png"][:3]
    loose = [edits.Draw(box=box + np.array([-2, -2, 2, 2]), label=0) for box in others]
    do(project, "a.png", edits.Draw(box=first, label=0), *loose)
    assert graphs == ["encoder", *["head", "verifier"] * 4]  # A lone box is asked twice.


def test_nor_does_one_in_16_bits_beside_another_pictures_example(project, folder, graphs):
    for seed, name in enumerate(("d.tif", "e.tif")):
        tifffile.imwrite(folder / name, wells.well(seed=seed))
    project.pictures.rescan()
    first, *others = (edits.Draw(box=box, label=0) for box in wells.boxes())
    first.apply(project, "d.tif")
    do(project, "e.tif", first)
    graphs.clear()
    do(project, "e.tif", *others)
    assert graphs == ["head", "verifier"] * 2


def test_a_click_during_a_count_is_kept(project, discs, monkeypatch):
    do(project, "a.png", edits.Draw(box=discs["a.png"][0], label=0))
    find, point = project.models.propose, tuple(discs["b.png"][0, :2] + 18)

    def find_while_clicking(*arguments):
        edits.Add(point=point, label=0).apply(project, "b.png")
        return find(*arguments)

    monkeypatch.setattr(project.models, "propose", find_while_clicking)
    project.recount("b.png")
    dots = do(project, "b.png")
    assert dots.final[0][:2] == point
    assert dots.final[0].claim is not None
    assert dots.tally.final > 1


def test_counting_all_spares_checked_pictures_and_goes_past_a_bad_one(project, folder, discs):
    (folder / "broken.png").write_text("no picture")
    project.pictures.rescan()
    do(project, "c.png", edits.SetStatus(status="checked"))
    do(project, "a.png", edits.Draw(box=discs["a.png"][0], label=0))
    do(project, "a.png", edits.SetSensitivity(sensitivity=0.4), folder_edits.CountAll())
    count_all(project, job := Job("count"))
    assert project.tally("b.png").final == pytest.approx(len(discs["b.png"]), abs=2)
    assert project.work_on("b.png").sensitivity_in_force == 0.4
    assert project.tally("c.png").final == 0
    assert ["broken.png" in note for note in job.notes] == [True]


def test_every_step_can_be_undone_and_redone_after_reopening(project, folder, discs):
    box = discs["a.png"][0]
    steps = [
        edits.Draw(box=box, label=0),
        label_edits.AddLabel(name="other"),
        edits.Add(point=(2, 2), label=1),
        edits.Delete(points=[box[:2] + 18]),
        edits.SetRegions(regions=[[0, 0, 200, 200]]),
        edits.See(cell=0, grid=(2, 2)),
        folder_edits.SetField(name="site", text="north"),
        edits.SetStatus(status="checked"),
        folder_edits.Forget(),
    ]
    states = [(project.settings, {})]
    for step in steps:
        step.apply(project, "a.png")
        if "a.png" in project.store.works:
            project.recount("a.png")
        states.append((project.settings, dict(project.store.works)))
    project.close()
    with closing(Project(folder)) as reopened:
        for undone, expected in ((False, states[-2::-1]), (True, states[1:])):
            for state in expected:
                reopened.store.swap(undone)
                assert (reopened.settings, reopened.store.works) == state
                reopened.tally("a.png"), reopened.examples.saved  # Their blobs are still there.
            assert reopened.store.next_step(undone) is None


def test_history_is_bounded_and_a_new_edit_ends_redo(project, monkeypatch):
    monkeypatch.setattr(store, "MOST_STEPS", 3)
    do(project, "a.png", *(edits.Add(point=(10 * n, 5), label=0) for n in range(5)))
    while project.store.swap(undone=False):
        pass
    assert project.tally("a.png").final == 2
    do(project, "a.png", edits.Add(point=(99, 99), label=0))
    assert project.store.next_step(undone=True) is None


def test_undoing_a_label_leaves_no_part_of_a_count_in_other_pictures(project, discs):
    do(project, "a.png", label_edits.AddLabel(name="disc"))
    do(project, "a.png", edits.Draw(box=discs["a.png"][0], label=1))
    project.recount("b.png")
    assert project.tally("b.png").by_label[1]
    while project.store.swap(undone=False):
        pass
    assert project.tally("b.png") is None
    assert not any(picture.record().points for picture in Snapshot.of(project).pictures)
    label_edits.AddLabel(name="another").apply(project, "a.png")
    assert project.tally("b.png") is None


def test_a_count_is_made_again_if_its_example_goes_meanwhile(project, discs, monkeypatch):
    for box in discs["a.png"][:2]:
        edits.Draw(box=box, label=0).apply(project, "a.png")
    do(project, "a.png", edits.SetStatus(status="uncountable"))
    do(project, "c.png", edits.SetStatus(status="uncountable"))
    find, shown, crop = project.models.propose, [], project.work_on("a.png").examples[0].crop

    def find_while_removing(model, name, examples, keep):
        edits.Undraw(crop=crop).apply(project, "a.png")
        shown.append(len(examples.crops))
        return find(model, name, examples, keep=True)

    monkeypatch.setattr(project.models, "propose", find_while_removing)
    count_all(project, Job("count"))
    assert shown == [2, 1]
    assert project.work_on("b.png").count


def test_counting_all_names_a_changed_picture(project, folder, discs):
    do(project, "a.png", edits.Draw(box=discs["a.png"][0], label=0))
    do(project, "a.png", edits.SetStatus(status="checked"))
    do(project, "c.png", edits.SetStatus(status="uncountable"))
    folder_edits.SetField(name="site", text="north").apply(project, "b.png")
    shutil.copy(folder / "c.png", folder / "b.png")
    folder_edits.CountAll().apply(project, "a.png")
    count_all(project, job := Job("count"))
    assert ["b.png: has changed" in note for note in job.notes] == [True]


def test_a_fine_tuned_model_needs_no_box_and_its_loss_stops_no_clicking(project, folder, discs):
    model = tuned_model(folder, "a.png", discs["a.png"][:2])
    dots = do(project, "b.png", folder_edits.SetModel(model="dotcount-output/model"))
    assert dots.tally.final == pytest.approx(len(discs["b.png"]), abs=2)
    shutil.rmtree(model)
    edits.Add(point=(2, 2), label=0).apply(project, "b.png")
    assert project.tally("b.png").final == dots.tally.final + 1
    edits.Draw(box=discs["b.png"][0], label=0).apply(project, "b.png")
    with pytest.raises(DotcountError, match="no such model"):
        project.recount("b.png")


def test_a_project_that_cannot_be_used_says_why_and_is_left_alone(project, folder):
    with pytest.raises(DotcountError, match="open in another dotcount"):
        Project(folder)
    project.close()
    path = folder / store.FILE_NAME
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(DotcountError, match="newer dotcount"):
        Project(folder)
    path.write_text("somebody's notes")
    with pytest.raises(DotcountError, match="not a dotcount project"):
        Project(folder)
    assert path.read_text() == "somebody's notes"


@pytest.mark.skipif(os.name != "posix", reason="sets POSIX permissions")
def test_a_read_only_folder_says_so():
    user = os.geteuid()
    with TemporaryDirectory() as name:
        Path(name).chmod(0o555)
        os.seteuid(user or 65534)  # Root may write anywhere.
        try:
            with pytest.raises(DotcountError, match="read-only"):
                Project(Path(name))
        finally:
            os.seteuid(user)


def test_an_edit_applies_to_the_count_that_was_on_show(folder, model):
    stand_in.write_pictures(folder, ["a.png"])
    with closing(Project(folder)) as project:
        do(project, "a.png", edits.Draw(box=(35, 165, 65, 195), label=0))
        saw, model.drift = project.work_on("a.png").count_id, 9
        do(project, "a.png", folder_edits.CountAgain())
        with pytest.raises(DotcountError, match="still being counted"):
            do(project, "a.png", edits.SetStatus(status="checked", saw=0))
        dots = do(project, "a.png", edits.SetStatus(status="checked", saw=saw))
        assert [dot[:2] for dot in dots.final] == stand_in.SURE

        do(project, "a.png", edits.SetStatus(status="open"), folder_edits.CountAgain())
        dots = do(project, "a.png", edits.Delete(points=stand_in.SURE[1:3], saw=saw))
        assert dots.tally[:4] == (6, 0, 2, 4)
