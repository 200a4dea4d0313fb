"""Damaged and hostile files get a `DotcountError` of one line, and nothing else."""

import io
import json
import random
import re
import zipfile

import pytest

from dotcount import DotcountError
from dotcount.io.labels import FORMATS, read_labels, write_labels
from dotcount.io.labels.common import limits, workbook
from helpers.labels import picture, save, two_pictures

VALUES = [None, True, -1, 0, 1e308, 10**400, float("nan"), "", "x", "\0", [], [[]], [1], {}]
WORDS = [b"", b"-1", b"nan", b"1e999", b"9" * 400, b'"', b"<", b"&", b",", b"\n", b"\0", b"\xff"]


def with_a_value_changed(value, rng):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.08:
        return rng.choice(VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_a_value_changed(value[key], rng)
    if rng.random() < 0.05:
        del value[key]
    return value


def rezipped(content, change=lambda _name, member: member):
    """With one date throughout, or the seeded damage would fall elsewhere in each run."""
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            member = re.sub(rb"[\d-]{10}T[\d:]{8}", b"2020-01-01T00:00:00", old.read(name))
            new.writestr(zipfile.ZipInfo(name), change(name, member), zipfile.ZIP_DEFLATED)
    return file.getvalue()


def damaged(content, rng):
    if content.startswith(b"PK"):
        content = rezipped(content)
        if rng.random() < 0.5:  # Its checksums catch nearly all damage to the archive itself.
            part = rng.choice(zipfile.ZipFile(io.BytesIO(content)).namelist())
            return rezipped(content, lambda name, own: damaged(own, rng) if name == part else own)
    if content.startswith((b"{", b"[")) and rng.random() < 0.8:
        return json.dumps(with_a_value_changed(json.loads(content.splitlines()[0]), rng)).encode()
    start, end = rng.choice(list(re.finditer(rb"[\w.]+|\W", content))).span()
    return content[:start] + rng.choice(WORDS) + (content[end:] if rng.random() < 0.9 else b"")


@pytest.mark.parametrize("name", FORMATS)
def test_only_dotcounts_error_escapes_from_a_damaged_file(tmp_path, name):
    rng, out = random.Random(name), tmp_path / "out"
    write_labels(two_pictures(tmp_path / "images"), name, out)
    files = {path: path.read_bytes() for path in read_labels(out).files}
    refused = 0
    for _ in range(60):
        path = rng.choice(list(files))
        path.write_bytes(damaged(files[path], rng))
        try:
            labels = read_labels(path, rng.choice([None, name, rng.choice(list(FORMATS))]))
            write_labels(labels, rng.choice(list(FORMATS)), tmp_path / "again", overwrite=True)
        except DotcountError:
            refused += 1
        path.write_bytes(files[path])
    assert 0 < refused < 60


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "", "is empty"),
        ("a.json", '{"images": [', "is not valid JSON"),
        ("a.json", "// May\n{}", "is not valid JSON .*line 1"),
        ("a.json", '{"a": 1}', "no format that dotcount knows"),
        ("a.json", "[" * 100_000, "nested more than 200 levels"),
        ("a.json", '{"project": {}, "file": {}, "metadata": {}}', "VIA 3"),
        ("a.geojson", '{"type": "", "features": [], "crs": {}}', "crs"),
        ("a.jsonl", '{"image": "a", "count": 2, "points": [[1, 2]]}', "disagree"),
        ("a.xml", "<annotation>" * 100_000, "nested more than 200 levels"),
        ("a.xml", "<annotation><object>", "is not valid XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>', "XML entities"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b SYSTEM "a.txt">]><annotation/>', "XML entities"),
        ("a.xml", "<annotation><object/></annotation>", "xmin: Field required"),
        ("data.yaml", "names: " + "[" * 300, "nested more than 200 levels"),
        ("data.yaml", "#" * (limits.MAX_YAML_BYTES + 1), "limit of 1 MB"),
        ("data.yaml", "names: [a", "is not valid YAML"),
        ("a.csv", "x,y,label\n1,2,é".encode("cp1252"), "not UTF-8"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable Excel workbook"),
        ("a.csv", "x,y\n1,2".encode("utf-16"), "is UTF-16 text"),
        ("a.csv", b"GIF89a\1\0\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\xff", "is a picture"),
        ("a.pdf", "%PDF-1.4", "is a PDF"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "old format"),
        ("a.mp4", b"\0\0\0\x18ftyp", "is a video"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(DotcountError, match=rf"{name}: .*{cause}.*; ") as raised:
        read_labels(save(tmp_path / name, content))
    assert "\n" not in str(raised.value)


def test_json_may_nest_as_deep_as_the_stated_limit(tmp_path):
    def nested(depth):
        extra = "[" * (depth - 1) + "1" + "]" * (depth - 1)
        return save(tmp_path / "a.json", f'{{"image": "a", "points": [], "extra": {extra}}}')

    assert len(read_labels(nested(limits.MAX_DEPTH)).pictures) == 1
    with pytest.raises(DotcountError, match="nested more than"):
        read_labels(nested(limits.MAX_DEPTH + 1))


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(DotcountError, match="limit of 512 MB"):
        read_labels(tmp_path / "a.json")


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_BYTES", limits.MEGABYTE)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 2 * limits.MEGABYTE)
    with pytest.raises(DotcountError, match="limit of 1 MB"):
        read_labels(tmp_path / "a.xlsx")


def test_nothing_in_a_yaml_file_is_run(tmp_path):
    sign = (tmp_path / "ran").as_posix()
    code = f"download: mkdir {sign}\nextra: !!python/object/apply:os.mkdir ['{sign}']\n"
    picture(tmp_path / "images/a.png")
    save(tmp_path / "labels/a.txt", "0 0.5 0.5 0.1 0.1")
    assert read_labels(save(tmp_path / "data.yaml", f"names: [no]\n{code}")).classes == ["no"]
    assert not (tmp_path / "ran").exists()
