from dotcount.io.folders import list_images


def test_folders_are_listed_in_natural_order_without_hidden_files_or_sidecars(tmp_path):
    wanted = ["A2.JPG", "a10.png", "IMG_1.HEIC", "sub/b.tif"]
    others = [
        "._a1.jpg",
        "notes.txt",
        "IMG_1.AAE",
        "sub/b.tif.aux.xml",
        ".git/c.png",
        "@eaDir/d.jpg",
    ]
    for name in wanted + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_images(tmp_path) == [tmp_path / name for name in wanted]
