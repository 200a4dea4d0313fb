"""A font for a user's words."""

from functools import lru_cache

from PIL import ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_WIDE_FONTS = (
    *("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc"),  # Linux
    *("Arial Unicode.ttf",),  # macOS
    *("segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf"),  # Windows
)
_NO_CHARACTER = "\U0010ffff"


@lru_cache(maxsize=256)
def font_for(letters: frozenset[str], size: int) -> Font:
    """Pillow's own font has little but ASCII. For more, take an installed one that has it all."""
    beyond_ascii = [letter for letter in letters if not letter.isascii()]
    for name in _WIDE_FONTS if beyond_ascii else ():
        try:
            font = ImageFont.truetype(name, size)
        except OSError:
            continue
        empty_box = bytes(font.getmask(_NO_CHARACTER))
        if all(bytes(font.getmask(letter)) != empty_box for letter in beyond_ascii):
            return font
    return ImageFont.load_default(size)
