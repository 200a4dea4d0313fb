"""Small label files, and ways to compare what is read from them."""

import json

from PIL import Image

from dotcount.core.labels import LabelledPicture, LabelSet, Mark

SIZE = (200, 100)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def picture(path, size=SIZE):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, "grey").save(path)
    return path


def two_pictures(folder):
    """Pictures in `folder`, with a box and a point in the first and a box in the second."""
    marks = {
        "a.png": [Mark("cat", (20, 30), (10, 20, 30, 40)), Mark("dog", (50.5, 60.5))],
        "b.png": [Mark("dog", (110, 20), (100, 10, 120, 30))],
    }
    return LabelSet(
        [LabelledPicture(n, m, SIZE, path=picture(folder / n)) for n, m in marks.items()]
    )


def objects(labels):
    """`{picture: [(label, x, y), ...]}`, to three decimals."""
    return {
        entry.name: [(m.label, *(round(value, 3) for value in m.point)) for m in entry.marks]
        for entry in labels.pictures
    }
