"""Reading screenshots."""

from __future__ import annotations

import os
import warnings

from PIL import Image, ImageOps, UnidentifiedImageError

from donegate.errors import GateError

MOST_PIXELS = 80_000_000  # 1280 by 62,500, or 2560 by 31,250
TOO_LARGE = f"is larger than the limit of {MOST_PIXELS // 10**6} million pixels"


def load(file: str) -> Image.Image:
    """The picture as RGB. Raises GateError, naming the file and what is wrong with it."""
    if not os.path.isfile(file):
        raise GateError(f"{file} {'is not a file' if os.path.exists(file) else 'does not exist'}")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(file, formats=["PNG", "JPEG", "WEBP"]) as image,
        ):
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            return _on_white(image)
    except Image.DecompressionBombError:
        raise GateError(f"{file} {TOO_LARGE}; take the screenshot in parts") from None
    except UnidentifiedImageError:
        raise GateError(f"{file} is not a PNG, JPEG or WebP image") from None
    except PermissionError as error:
        raise GateError(f"{file} cannot be read: {error.strerror}") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise GateError(f"{file} is truncated or damaged ({error}); take it again") from None


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":  # a plain conversion would clip all greys to white
        image = image.point(lambda level: level / 257)
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    paper = Image.new("RGB", image.size, "white")
    paper.paste(layer, mask=layer)
    return paper
