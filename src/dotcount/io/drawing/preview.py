"""The picture that a result shows in a notebook."""

import io
import math
from dataclasses import dataclass, field
from typing import Self

from PIL import Image

from dotcount.core.examples import Examples
from dotcount.core.result import Result
from dotcount.io.drawing.marking import mark, resize_for_marks

_LONGEST_SIDE = 1200


@dataclass(frozen=True)
class Preview:
    """A small copy of a picture. It is a JPEG, so that thousands of results fit in memory."""

    jpeg: bytes = field(repr=False)

    @classmethod
    def of(cls, image: Image.Image) -> Self:
        file = io.BytesIO()
        image.reduce(math.ceil(max(image.size) / _LONGEST_SIDE)).save(file, "JPEG")
        return cls(file.getvalue())

    def __call__(self, result: Result) -> bytes:
        """The copy with a result's marks, as a PNG."""
        image = resize_for_marks(Image.open(io.BytesIO(self.jpeg)), result.count)
        file = io.BytesIO()
        mark(image, result, Examples.of()).save(file, "PNG", compress_level=1)
        return file.getvalue()
