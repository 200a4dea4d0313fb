"""Drawn pictures whose answers are known. They share no code with the training scenes."""

import json

import numpy as np
from PIL import Image, ImageDraw
from scipy.io import savemat


def scatter(shapes, size=(480, 360), side=30, seed=0, ground="#e8e4d8"):
    """Draw `{(shape, colour): number}` apart from each other: (picture, {kind: boxes})."""
    rng = np.random.default_rng(seed)
    pitch = 1.6 * side
    slots = [(x, y) for x in range(int(size[0] / pitch)) for y in range(int(size[1] / pitch))]
    places = iter(rng.permutation(slots) * pitch + side * rng.uniform(0.1, 0.5, (len(slots), 2)))
    image = Image.new("RGB", size, ground)
    draw, boxes = ImageDraw.Draw(image), {}
    for (shape, colour), number in shapes.items():
        corners = np.round([next(places) for _ in range(number)])
        boxes[shape, colour] = np.hstack([corners, corners + side])
        for x1, y1, x2, y2 in boxes[shape, colour] - [0, 0, 1, 1]:
            if shape == "triangle":
                draw.polygon([(x1, y2), (x2, y2), ((x1 + x2) / 2, y1)], colour)
            else:
                (draw.ellipse if shape == "disc" else draw.rectangle)((x1, y1, x2, y2), colour)
    return image, boxes


def discs(number, **options):
    image, boxes = scatter({("disc", "firebrick"): number}, **options)
    return image, boxes["disc", "firebrick"]


def write_coco(folder, images):
    """A set in which picture n, counted from 0, has n % 16 + 4 discs."""
    (folder / "images").mkdir(parents=True)
    document = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "disc"}]}
    for index in range(images):
        image, boxes = discs(index % 16 + 4, size=(200, 160), side=24, seed=index)
        image.save(folder / "images" / f"{index}.png")
        document["images"].append({"id": index, "file_name": f"{index}.png"})
        document["annotations"] += [
            {"image_id": index, "category_id": 1, "bbox": [x, y, 24, 24]} for x, y, _, _ in boxes
        ]
    (folder / "annotations.json").write_text(json.dumps(document))
    return folder


def write_shanghaitech(folder, splits, labels="ground-truth"):
    """`splits` gives the points of each picture, such as {"test": [[(5, 6)], []]}."""
    for split, pictures in splits.items():
        for name in ("images", labels):
            (folder / f"{split}_data" / name).mkdir(parents=True)
        for number, points in enumerate(pictures, start=1):
            Image.new("RGB", (64, 48)).save(folder / f"{split}_data/images/IMG_{number}.jpg")
            info = np.empty((1, 1), dtype=object)
            info[0, 0] = {"location": np.reshape(points, (-1, 2)), "number": len(points)}
            savemat(folder / f"{split}_data/{labels}/GT_IMG_{number}.mat", {"image_info": info})
    return folder
