"""A first count, on a photo that ships with the package."""

from pathlib import Path

from dotcount.core.examples import Examples
from dotcount.core.result import Result
from dotcount.inference.model_folder import ModelFolder
from dotcount.io.drawing import mark
from dotcount.io.images import write_image
from dotcount.workflows.batch.local import Batch, Request

PHOTO = Path(__file__).parents[1] / "samples" / "coins.png"
CREDIT = "Greek coins from Pompeii, Brooklyn Museum; no known copyright restrictions"
BOXES = ((131, 28, 179, 74), (24, 103, 67, 146), (220, 240, 269, 288))


def run_demo(target: Path) -> Result:
    """Count the coins from three examples, and write the marked picture."""
    examples = Examples.of({"coin": BOXES})
    picture, result = Batch(Request(ModelFolder.find("objects"), examples)).count(PHOTO)
    write_image(mark(picture, result, examples), target)
    return result
