"""Saving a picture."""

from pathlib import Path

from PIL import Image

from dotcount.core.files import atomically


def write_image(image: Image.Image, path: Path) -> None:
    """Save a picture in the format of its suffix. A JPEG keeps full colour, for small dots."""
    with atomically(path) as scratch:
        image.save(scratch, quality=92, subsampling=0)
