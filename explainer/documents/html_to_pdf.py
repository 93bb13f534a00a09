"""WeasyPrint, made to fail loudly and to read nothing but our own fonts."""

import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from threading import RLock, get_ident
from typing import Any

from explainer.documents.fonts import ASSET_URL, PRINT_FONTS, missing_glyph
from explainer.documents.right_to_left import with_pictures_in_reading_order
from explainer.errors import ExplainerError
from explainer.pictures.typeface import FAMILY, WEIGHTS, font_file

POINTS_PER_PIXEL = 0.75
_FONT_URLS = {ASSET_URL.format(weight): weight for weight in WEIGHTS}
_ONE_AT_A_TIME = RLock()  # Pango and Fontconfig are shared by every thread
_INSTALL = {
    "darwin": "brew install weasyprint",
    "win32": "install MSYS2, then in its shell: pacman -S mingw-w64-x86_64-pango",
}
_INSTALL_ON_LINUX = {
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "rhel": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango harfbuzz-subset",
    "suse": "sudo zypper install libpango-1_0-0",
}


@cache
def weasyprint() -> Any:
    try:
        with _ONE_AT_A_TIME, redirect_stdout(io.StringIO()):  # it prints a banner when it fails
            import weasyprint
    except OSError:
        raise ExplainerError(
            f"A PDF needs the Pango library, which is missing here. To get it: {_install_command()}"
            ". Every other format, such as .html, works without it."
        ) from None
    return weasyprint


def _install_command() -> str:
    import platform

    if sys.platform in _INSTALL:
        return _INSTALL[sys.platform]
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    family = [release.get("ID", ""), *release.get("ID_LIKE", "").split(), "debian"]
    return next(_INSTALL_ON_LINUX[name] for name in family if name in _INSTALL_ON_LINUX)


def _fetcher() -> Any:
    urls = weasyprint().urls

    class OwnAssets(urls.URLFetcher):  # type: ignore[misc, name-defined]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url in _FONT_URLS:
                return urls.URLFetcherResponse(url, font_file(_FONT_URLS[url]).read_bytes())
            return super().fetch(url, headers)

    return OwnAssets(allowed_protocols={"data"})


@contextmanager
def _strictly() -> Iterator[None]:
    """A dropped picture or a missing glyph is only a line in WeasyPrint's log."""
    logger, thread = logging.getLogger("weasyprint"), get_ident()
    complaints: list[logging.LogRecord] = []

    def keep(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            complaints.append(record)
        return record.thread != thread

    with _ONE_AT_A_TIME:
        level = logger.level
        logger.setLevel(logging.WARNING)
        logger.addFilter(keep)
        try:
            yield
        finally:
            logger.removeFilter(keep)
            logger.setLevel(level)
    for complaint in complaints:
        if found := re.search(r"\.notdef.*U\+([0-9A-F]+)", complaint.getMessage(), re.DOTALL):
            raise missing_glyph(chr(int(found[1], 16)))
        if complaint.levelno >= logging.ERROR:
            raise ExplainerError(
                f"The PDF would be incomplete: {complaint.getMessage()[:200]}. Only Explainer's "
                "own fonts, the logo and data: URLs can be used in it."
            )


def set_pages(html: str) -> tuple[bytes, list[dict[str, float]]]:
    """The PDF, and where each id is on each of its pages."""
    library = weasyprint()
    with _strictly():
        fonts = library.text.fonts.FontConfiguration()
        try:
            page = library.HTML(string=with_pictures_in_reading_order(html), url_fetcher=_fetcher())
            document = page.render(font_config=fonts, pdf_tags=True)
            pdf = document.write_pdf(pdf_variant="pdf/ua-1")
        finally:
            fonts.__del__()  # removes its temporary folder now, not whenever it is collected
    anchors = (each.anchors.items() for each in document.pages)
    return bytes(pdf), [{name: at[1] * POINTS_PER_PIXEL for name, at in ids} for ids in anchors]


def warm_up() -> None:
    """WeasyPrint sets much up on first use. In any font but ours, that would load the system's."""
    style = f"{PRINT_FONTS} p {{ font-family: '{FAMILY}' }}"
    set_pages(f'<html lang="en"><title>a</title><style>{style}</style><p>a')
