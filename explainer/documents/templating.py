"""Filling in a template, ours or the sender's."""

import sys
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

import jinja2

from explainer.documents.escaping import as_markdown
from explainer.documents.pages import Pages
from explainer.errors import ExplainerError, suggestion
from explainer.pictures import palette
from explainer.pictures.column_widths import column_widths
from explainer.pictures.line_chart import line_picture
from explainer.pictures.scale import Scale
from explainer.pictures.shapes import SMALL_TYPE
from explainer.pictures.typeface import FAMILIES
from explainer.words.blocks import flattened
from explainer.words.wording import one_line

_OURS = jinja2.PackageLoader("explainer.templates", "")
_SUFFIXES = (".html", ".css", ".svg", ".md", ".txt", "en.toml", "ko.toml")


class _BesideTheBytecode(jinja2.FileSystemBytecodeCache):
    """Compiling is an eighth of a small report's time. It is kept where and when Python's is."""

    def __init__(self) -> None:
        folder = Path(cache_from_source(__file__)).parent
        super().__init__(str(folder), "%s.jinja.pyc")

    def get_source_checksum(self, source: str) -> str:
        """Jinja's version and this file's settings shape the code too."""
        changed = Path(__file__).stat().st_mtime_ns
        return super().get_source_checksum(f"{jinja2.__version__} {changed} {source}")

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                super().dump_bytecode(bucket)


def render(name: str, pages: Pages, **values: object) -> str:
    wording = pages.wording
    common = {
        "page": pages,
        "say": wording.say,
        "config": wording.config,
        "title": pages.title,
    }
    try:
        return _environment(pages.templates).get_template(name).render(common | values)
    except ExplainerError:
        raise
    except Exception as error:  # the sender's template may fail in any way that Python can
        if pages.templates is None:
            raise
        place = ""
        if isinstance(error, jinja2.TemplateSyntaxError):
            place = f" ({error.name}, line {error.lineno})"
        raise ExplainerError(
            f"A template in {pages.templates.name} failed{place}: {error}. Correct it, or remove "
            "it to use Explainer's own."
        ) from error


@cache
def _environment(overrides: Path | None) -> jinja2.Environment:
    loaders = [_OURS] if overrides is None else [_checked(overrides), _OURS]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=jinja2.select_autoescape(["html", "svg", "css"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        bytecode_cache=_BesideTheBytecode() if overrides is None else None,
        optimized=False,  # folding constants costs more than it saves
        cache_size=400 if overrides is None else 0,  # the sender may add a file between reports
    )
    environment.filters |= {"m": as_markdown, "one_line": one_line}
    environment.globals |= {
        "ink": palette.INK,
        "muted": palette.MUTED,
        "rule": palette.RULE,
        "slate": palette.SLATE,
        "grey": palette.GREY,
        "small": SMALL_TYPE,
        "tint": palette.tint,
        "scale_of": Scale.of,
        "line_picture": line_picture,
        "column_widths": column_widths,
        "flattened": flattened,
        "kind_of": lambda block: type(block).__name__,
        "families": FAMILIES,
    }
    return environment


def _checked(folder: Path) -> jinja2.BaseLoader:
    if not folder.is_dir():
        raise ExplainerError(f"There is no template folder {folder.name}. Check the path.")
    ours = [name for name in _OURS.list_templates() if name.endswith(_SUFFIXES)]
    theirs = sorted(path.name for path in folder.iterdir())
    if not set(ours) & set(theirs):
        raise ExplainerError(
            f"No file in {folder.name} has the name of one of Explainer's templates. "
            + suggestion(theirs[0] if theirs else "", ours)
        )
    return jinja2.FileSystemLoader(folder, encoding="utf-8-sig")
