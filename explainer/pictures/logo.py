"""The sender's logo, drawn afresh as a PNG that is small enough to embed.

That drops whatever else the file held, and gives every format the same picture.
"""

import io
import warnings
from base64 import b64decode, b64encode
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageOps

from explainer.errors import ExplainerError
from explainer.limits import MAX_LOGO_BYTES, MAX_LOGO_PIXELS, MAX_SVG_BYTES
from explainer.pictures.typeface import WEIGHTS, font_file

LARGEST_SIZE = (520, 120)  # pixels: sharp at the size it is printed
VECTOR_SIZE = (1560, 360)  # and sharp when zoomed
SHAPES = {"path", "rect", "circle", "ellipse", "polygon", "polyline", "line", "text", "use"}
DAMAGE = OSError, ValueError, SyntaxError, RecursionError, Image.DecompressionBombError


def read_logo(path: Path) -> str:
    """As a data: URL."""
    try:
        if path.suffix.lower() == ".svg":
            picture = _vector(_content(path, MAX_SVG_BYTES), path.name)
        else:
            picture = _bitmap(_content(path, MAX_LOGO_BYTES))
    except DAMAGE as error:
        reason = getattr(error, "strerror", None) or "it is not a picture of a usable kind and size"
        raise ExplainerError(
            f"Cannot read the logo {path.name}: {reason.lower()}. Use a PNG or JPEG of up to "
            f"{MAX_LOGO_PIXELS // 10**6} million pixels and {MAX_LOGO_BYTES // 2**20} MiB, "
            f"or an SVG under {MAX_SVG_BYTES // 1000} KB."
        ) from None
    picture.info.clear()
    out = io.BytesIO()
    picture.save(out, "PNG")
    return f"data:image/png;base64,{b64encode(out.getvalue()).decode()}"


def _content(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        content = file.read(most + 1)
    if len(content) > most:
        raise ValueError("too many bytes")
    return content


def _opened(content: bytes) -> Image.Image:
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        picture = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP", "BMP"])
    if picture.width * picture.height > MAX_LOGO_PIXELS:
        raise ValueError("too many pixels")
    return picture


def _bitmap(content: bytes) -> Image.Image:
    picture = ImageOps.exif_transpose(_opened(content)).convert("RGBA")
    picture.thumbnail(LARGEST_SIZE)
    return picture


def _vector(content: bytes, name: str) -> Image.Image:
    import resvg_py

    root = ElementTree.fromstring(content)
    _check_links(root, name)
    tags = {element.tag.rpartition("}")[2] for element in root.iter()}
    png = resvg_py.svg_to_bytes(
        svg_string=ElementTree.tostring(root, "unicode"),
        width=VECTOR_SIZE[0],
        height=VECTOR_SIZE[1],
        dpi=96,
        font_files=[str(font_file(weight)) for weight in WEIGHTS],
        skip_system_fonts="text" not in tags,
    )
    picture = _opened(bytes(png))
    if tags & SHAPES and picture.getbbox() is None:
        raise ValueError("none of its shapes can be drawn")
    return picture


def _check_links(root: ElementTree.Element, name: str) -> None:
    """resvg would follow a link to any file on the machine, and unpack a picture of any size."""
    pictures = (element for element in root.iter() if element.tag.endswith(("image", "feImage")))
    for link in (v for element in pictures for k, v in element.items() if k.endswith("href")):
        if not link.startswith("data:"):
            raise ExplainerError(f"The logo {name} links to a file. Save it as a PNG instead.")
        _opened(b64decode(link.partition(",")[2]))
