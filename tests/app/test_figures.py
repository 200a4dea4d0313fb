"""From the app's dots to a total, a density and a report."""

import csv
import json

import numpy as np
import pytest
import shapely
import tifffile
from PIL import Image
from playwright.sync_api import expect

from dotcount import DotcountError
from dotcount.app.project.edits import folder as folder_edits
from dotcount.app.project.edits import labels, measuring, picture, plots
from dotcount.app.project.exports import export
from dotcount.app.project.jobs import Job
from dotcount.app.project.plots import draw_plots
from dotcount.app.project.project import Project
from dotcount.app.project.regions import open_regions
from dotcount.app.project.reporting import export_report
from dotcount.app.project.state import Label, RegionShape
from dotcount.app.web import figures
from dotcount.app.web.wording import for_the_page
from dotcount.core.measuring import Measuring
from dotcount.counting.selection import select
from dotcount.io.labels import read_labels
from helpers.app import do, table
from helpers.pictures import geo_tags
from helpers.seeds import seed, tray
from helpers.stand_in import BARE, FAINT, SIZE, SURE, box_round, write_pictures

NAMES = [f"{number}.png" for number in range(6)]
EXAMPLE = picture.Draw(box=np.ravel(box_round(SURE[0])).tolist(), label=0)
CHECK = picture.SetStatus(status="checked")
CHAMBER = picture.SetRegions(regions=[RegionShape(name="square", numbers=(50, 100, 235, 290))])
"""Its left line cuts the first of `SURE`, and its right line the fourth."""


@pytest.fixture
def project(folder, model):
    write_pictures(folder, NAMES)
    opened = Project(folder)
    do(opened, NAMES[0], folder_edits.SetTeaching(teaches=False), EXAMPLE)
    yield opened
    opened.close()


def draw(project):
    folder_edits.CountAll().apply(project, NAMES[0])
    draw_plots(project, True, Job("plots"))


def check(project, *missed):
    """Correct the next plot, and return its picture's name."""
    plot = total(project)["next"]
    added = (picture.Add(point=point, label=0) for point in missed)
    do(project, plot["picture"], *added, plots.CheckPlot(number=plot["number"], box=plot["box"]))
    return plot["picture"]


def total(project):
    return figures.total(project, 10)


def report(project, *by, countable=(25, 250)):
    export_report(project, by, countable, job := Job("export"))
    return {each["title"]: each["rows"] for each in job.result["tables"]}, job


def test_plot_after_plot_the_total_becomes_exact(project):
    draw(project)
    assert total(project)["estimate"] is None
    for left in range(5, -1, -1):
        check(project, BARE)
        found = total(project)["estimate"]
        low, high = map(int, found["interval"].split(" to "))
        assert (found["unchecked"], low <= 42 <= high) == (left, True)
    assert (found["total"], found["margin"], total(project)["next"]) == ("42", 0, None)


def test_checks_outlast_a_restart_a_new_name_and_another_count(project, model):
    draw(project)
    name, _ = check(project, BARE), check(project)
    before = total(project)["estimate"]
    do(project, name, labels.SetLabel(label=0, to=Label(name="bird", colour="#112233")))
    model.drift = 3
    do(project, name, folder_edits.CountAgain(), picture.SetSensitivity(sensitivity=0.9))
    draw(project)
    project.close()
    again = Project(project.folder)
    assert (total(again)["estimate"], again.tally(name).final) == (before, 7)
    assert report(again)[0]["Checked totals"] == [[before["total"], before["interval"], "2"]]
    again.close()


def test_a_plot_follows_its_dots_and_undo(project):
    draw(project)
    name = check(project)
    assert total(project)["estimate"]["total"] == "36"
    do(project, name, picture.Add(point=BARE, label=0))
    assert total(project)["estimate"]["total"] == "42"
    project.store.swap(undone=False)
    project.store.swap(undone=False)
    assert (total(project)["estimate"], total(project)["next"]["picture"]) == (None, name)


def test_checked_pictures_count_exactly_and_uncountable_ones_are_named(project):
    draw(project)
    *others, last = NAMES
    for name in others:
        do(project, name, CHECK)
    assert total(project)["next"]["picture"] == last
    do(project, last, picture.SetStatus(status="uncountable"))
    found = total(project)
    assert (found["estimate"]["total"], found["estimate"]["unchecked"]) == ("30", 0)
    assert last in found["notes"][0]


def test_other_regions_need_new_plots_and_the_rest_still_count(project):
    draw(project)
    name = check(project)
    do(project, next(each for each in NAMES if each != name), CHAMBER)
    assert (total(project)["estimate"], total(project)["next"]) == (None, None)
    assert "Press Check plots" in total(project)["notes"][0]
    draw(project)
    assert len([check(project) for _ in range(5)]) == 5
    assert total(project)["estimate"]["total"] == "34"
    do(project, name, plots.ForgetPlots())
    assert not (project.survey.plots or project.has_checked_plots)


def test_a_corrected_plot_that_was_not_checked_does_not_keep_its_turn(project):
    draw(project)
    first = project.survey
    draw(project)
    assert project.survey == first
    do(project, total(project)["next"]["picture"], picture.Add(point=BARE, label=0))
    draw(project)
    assert project.survey.seed != first.seed


@pytest.mark.parametrize(("edges", "count"), [("include", 4), ("exclude", 2), ("two-sides", 3)])
def test_the_edge_rule_is_the_librarys_for_seen_dots_too(project, edges, count):
    dots = do(project, NAMES[0], CHAMBER, measuring.SetEdges(edges=edges))
    batch = select(dots.proposals, 0.5, dots.regions, Measuring(edges))
    assert dots.result.points.tolist() == batch.points.tolist()
    dots = do(project, NAMES[0], picture.See(cell=0, grid=(1, 1)))
    assert (dots.tally.final, dots.tally.by_region, dots.result.count) == (
        count,
        {"square": count},
        count,
    )
    assert do(project, NAMES[0], measuring.SetEdges(edges="include")).tally.final == 4


@pytest.mark.parametrize("seen", [[], [picture.See(cell=0, grid=(1, 1))]])
def test_a_click_outranks_the_edge_rule_and_leaves_no_second_dot(project, seen):
    do(project, NAMES[0], CHAMBER, *seen, measuring.SetEdges(edges="exclude"))
    dots = do(project, NAMES[0], picture.Add(point=SURE[3], label=0))
    assert dots.tally[:4] == (2, 1, 0, 3)
    assert dots.result.by_region()["square"].count == 3
    assert do(project, NAMES[0], measuring.SetEdges(edges="include")).tally.final == 4
    do(project, NAMES[0], measuring.SetEdges(edges="exclude"))
    assert do(project, NAMES[0], picture.Delete(points=[SURE[3]])).tally[:4] == (2, 0, 0, 2)


def test_a_ruler_gives_areas_and_densities(project):
    line = {"start": (10, 10), "end": (70, 90)}
    draw(project)
    do(project, NAMES[0], measuring.MeasureRuler(**line, length="10 mm", is_own=False))
    do(project, NAMES[1], measuring.MeasureRuler(**line, length="2,0cm", is_own=True))
    first, second, third, *_ = table(project)
    assert (first["area"], first["unit"], first["density"]) == (1200, "mm", 0.5)
    assert (second["area"], second["unit"], third["area"]) == (48, "cm", 1200)
    assert figures.area(project, NAMES[0])["whole"] == "12.0 cm², 0.500 per cm²"
    tables, _ = report(project)
    assert tables["Densities"] == [["108", "0.333"]]
    do(project, NAMES[1], measuring.SetPixelSize(text=""))
    assert table(project)[1]["area"] == 1200
    for length in ("10", "3 mm2", "5px"):
        with pytest.raises(DotcountError, match="the length"):
            do(project, NAMES[0], measuring.MeasureRuler(**line, length=length, is_own=False))


def test_a_files_own_pixel_size_and_its_missing_data_are_a_batchs(project):
    pixels = np.zeros((SIZE[1], SIZE[0]), np.uint8)
    stated = {"resolution": (2, 2), "imagej": True, "metadata": {"unit": "um"}}
    tifffile.imwrite(project.folder / "well.tif", pixels, **stated)
    half = Image.new("RGBA", SIZE)
    half.paste("white", (0, 0, 200, 300))
    half.save(project.folder / "half.png")
    project.rescan()
    do(project, "well.tif", folder_edits.CountAgain())
    assert figures.area(project, "well.tif")["pixelSize"] == "0.5 µm"
    do(project, "half.png", measuring.SetPixelSize(text="1mm"))
    export(project, "lines", job := Job("export"))
    with (project.folder / job.result["path"]).open() as file:
        lines = {line["image"]: line for line in map(json.loads, file)}
    assert (lines["half.png"]["area"], lines["well.tif"]["area"]) == (60_000, 120_000)


def test_a_maps_empty_half_is_no_part_of_its_plots_area(project):
    pixels = np.zeros((*SIZE[::-1], 4), np.uint8)
    pixels[150:] = 255
    tifffile.imwrite(project.folder / "map.tif", pixels, extratags=geo_tags())
    project.rescan()
    draw(project)
    assert sorted({plot.area for plot in project.survey.plots}) == [60_000, 120_000]


def test_a_clicked_object_is_measured_like_the_models(project):
    do(project, NAMES[0], measuring.SetPixelSize(text="1mm"), picture.Add(point=(20, 20), label=0))
    export(project, "lines", job := Job("export"))
    with (project.folder / job.result["path"]).open() as file:
        assert json.loads(next(file))["widths"] == pytest.approx([24] * 7, rel=0.15)


def test_sizes_and_outlines_are_exported_as_a_batchs(project):
    with pytest.raises(DotcountError, match="use the Ruler"):
        export(project, "sizes", Job("export"))
    do(project, NAMES[0], measuring.SetPixelSize(text="2mm"), picture.Add(point=(20, 20), label=0))
    for what in ("sizes", "coco", "imagej-outlines"):
        export(project, what, Job("export"))
    out = project.folder / "dotcount-output"
    rows = [*csv.DictReader((out / "sizes/sizes.csv").read_text("utf-8-sig").splitlines())]
    assert [row["score"] for row in rows] == ["", *["0.9"] * 6]
    assert [float(row["width"]) for row in rows] == pytest.approx([48] * 7, rel=0.15)
    for name in ("coco", "imagej-outlines"):
        marks = read_labels(out / name, images=project.folder).marks
        areas = [4 * shapely.Polygon(mark.ring).area for mark in marks]
        assert areas == pytest.approx([float(row["area"]) for row in rows], rel=0.01)


def test_limits_of_size_hold_for_the_slider_and_make_other_counts_stale(project):
    sides = (26, 18, 26, 26, 18, 26, 26, 18, 18)
    seeds = [seed(*point, side, side) for point, side in zip(SURE + FAINT, sides, strict=True)]
    tray(seeds, SIZE).save(project.folder / "lot.png")
    project.rescan()
    limits = measuring.SetLimits(least="11 mm", greatest="")
    with pytest.raises(DotcountError) as refusal:
        do(project, "lot.png", limits)
    assert for_the_page(refusal.value).endswith("use the Ruler, or give the limit in px")
    dots = do(project, "lot.png", measuring.SetPixelSize(text="0.5mm"), limits)
    assert dots.result.points[:, 0].tolist() == [50, 170, 230, 350]
    assert project.stale() == {NAMES[0]}
    assert do(project, "lot.png", picture.SetSensitivity(sensitivity=0.9)).tally.final == 5
    assert do(project, "lot.png", picture.Add(point=SURE[1], label=0)).tally[:4] == (5, 1, 0, 6)
    assert "min size 11mm" in (project.folder / report(project)[1].result["path"]).read_text(
        "utf-8"
    )
    do(project, "lot.png", measuring.SetPixelSize(text="1mm"))
    assert "lot.png" in project.stale()
    assert do(project, "lot.png", measuring.SetLimits(least="", greatest="")).tally.final == 9
    assert not project.stale()


def test_what_limits_of_size_hid_is_not_learned_as_false(project):
    sides = (26, 18, 26, 26, 18, 26, 26, 26, 26)
    seeds = [seed(*point, side, side) for point, side in zip(SURE + FAINT, sides, strict=True)]
    names = [f"lot-{number}.png" for number in range(3)]
    for name in names:
        tray(seeds, SIZE).save(project.folder / name)
    project.rescan()
    do(project, names[0], measuring.SetLimits(least="22 px", greatest=""))
    for name in names:
        project.recount(name)
        assert do(project, name, CHECK).tally.final == 4
    do(project, names[0], folder_edits.SetTeaching(teaches=True))
    before = project.learning.learn()[0].fit.before
    assert (before.true, before.wrong) == (12, 0)
    do(project, names[0], folder_edits.SetModel(model="crowd"))  # Heads have no size to limit.
    assert project.learning.learn()[0].fit.before.true == 12


def test_a_file_gives_its_plots_to_the_maps_and_names_the_other_pictures(project, tmp_path, caplog):
    tifffile.imwrite(project.folder / "map.tif", np.zeros(SIZE[::-1], "u1"), extratags=geo_tags())
    project.rescan()
    plot = shapely.geometry.mapping(shapely.box(499_999, 3_999_902, 500_099, 4_000_002))
    feature = {"type": "Feature", "properties": {"name": "west"}, "geometry": plot}
    crs = {"type": "name", "properties": {"name": "EPSG:32617"}}
    document = {"type": "FeatureCollection", "crs": crs, "features": [feature]}
    (path := tmp_path / "plots.geojson").write_text(json.dumps(document))
    done, first, *_ = open_regions(project, path, leaves_out=False)
    assert (done, first[:7]) == ("Placed them in 1 of 7 unchecked pictures", "0.png: ")
    assert do(project, "map.tif", folder_edits.CountAgain()).tally.by_region == {"west": 3}
    assert not caplog.text
    open_regions(project, path, leaves_out=True)
    assert do(project, "map.tif").tally.by_region == {"west": 0}


def test_the_page_takes_limits_of_size_and_a_file_of_regions(me, tmp_path):
    me.drag(*box_round(SURE[0]))
    me.push("Region")
    (tmp_path / "left.csv").write_text("image,x1,y1,x2,y2,label\nb.png,0,0,200,300,left")
    me.page.locator("#region-file").set_input_files(tmp_path / "left.csv")
    me.is_told("Placed them in 3 of 3")
    me.sees("#region-list .number", "3")
    me.type(me.page.get_by_label("The greatest size"), "9")
    me.is_told("greatest size 9", "with its unit")
    me.type(me.page.get_by_label("The greatest size"), "9 px")
    me.sees("#total", "0")


def test_the_report_takes_the_fields_for_its_sheet(project):
    draw(project)
    for name, site, dilution in zip(NAMES, "AAB", ("1:10", "0,1", "10^-2"), strict=False):
        fields = {"Site": f"<{site}>", "dilution": dilution, "volume_ml": "0,1", "page": "iv"}
        do(project, name, *(folder_edits.SetField(name=k, text=v) for k, v in fields.items()))
    do(project, NAMES[0], *(picture.Add(point=point, label=0) for point in FAINT[:2]))
    tables, job = report(project, "Site", countable=(5, 50))
    assert tables["CFU/mL"] == [["<A>", "2", "700"], ["<B>", "1", "6,000"]]
    assert tables["Counts"][0][:4] == ["<A>", "2", "14", "12"]
    assert "Checked totals" not in tables
    assert any("3.png" in note and "no group" in note for note in job.notes)
    html = (project.folder / job.result["path"]).read_text("utf-8")
    assert (html.count("data:image/jpeg"), "<A>" in html) == (3, False)
    assert "the model objects" in html
    do(project, NAMES[2], folder_edits.SetField(name="dilution", text="100"))
    with pytest.raises(DotcountError, match=r"^2\.png: the dilution '100' may be a factor"):
        report(project)


def test_one_button_from_an_example_to_the_page_to_hand_in(me):
    page = me.page
    me.drag(*box_round(SURE[0]))
    me.push("Ruler")
    me.drag((100, 60), (200, 60))
    me.type(page.locator("#length"), "10")
    expect(page.locator("#ruler-fault")).to_contain_text("with its unit")
    me.type(page.locator("#length"), "10 mm")
    expect(page.locator("#densities")).to_contain_text("12.0 cm², 0.500 per cm²")
    me.push("Check plots")
    for number in (1, 2, 3):
        expect(page.locator("#hint")).to_contain_text(f"Plot {number}")
        me.click(*BARE)
        me.press("p")
        expect(page.locator("#estimate-interval")).to_contain_text(
            "All checked" if number == 3 else f"from {number} plot"
        )
    me.sees("#estimate-total", "21")
    me.press("e")
    me.push("Save the report")
    expect(page.locator("#export-result")).to_contain_text("all checked")
