"""The `explain` command. Anything heavy is imported only once a command needs it."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from explainer.app import formats
from explainer.app.grouped_help import GroupedHelp
from explainer.errors import ExplainerError, UsageError, as_typed
from explainer.passwords import without_typed_passwords

if TYPE_CHECKING:
    from explainer.app.report import Report

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(path_type=Path, readable=False)
OWN_PROCESS = "own process"
DOES_NOT_HOLD = 3
COUNT = click.IntRange(min=1)


class _TableOrFile(click.Path):
    """With --db, a name or a query, which a `Path` would alter."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if ctx is not None and isinstance(ctx.params.get("db"), str):
            return as_typed(value)
        return super().convert(value, param, ctx)


TABLE = _TableOrFile(path_type=Path, readable=False)


def _text(*names: str, **settings: Any) -> Callable[[Command], Command]:
    settings.setdefault("metavar", "TEXT")
    return click.option(*names, type=as_typed, **settings)


def _pairs(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    if any("=" not in pair for pair in given):
        raise click.BadParameter(f"write each as {option.metavar}.")
    return dict(pair.split("=", 1) for pair in given)


def _names(context: click.Context, option: click.Parameter, given: str | None) -> list[str] | None:
    return None if given is None else [name.strip() for name in given.split(",")]


def _options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


rows_options = _options(
    click.option("--test", type=TABLE, metavar="FILE", help="Rows that the model never saw."),
    _text("--target", metavar="COLUMN", help="The outcome column."),
    _text("--sheet", metavar="NAME", help="The sheet to read from a workbook."),
    click.option(
        "--db", metavar="URL", is_eager=True, help="A database. Tables are then names or queries."
    ),
    click.option(
        "--sample", type=COUNT, metavar="N", help="Most rows to fetch from it.  [default: 100000]"
    ),
)
growing_options = _options(
    click.option("--max-depth", type=COUNT, metavar="N", help="Most questions in a row."),
    click.option("--max-leaves", type=COUNT, metavar="N", help="Most groups."),
    click.option("--min-leaf", type=COUNT, metavar="N", help="Fewest rows in a group."),
    click.option("--criterion", type=click.Choice(["gini", "entropy", "squared_error"])),
    click.option("--multiway", is_flag=True, help="One branch for each category."),
    _text("--ignore", multiple=True, metavar="COLUMN", help="A column not to learn from."),
)
wording_options = _options(
    _text(
        "--class-name",
        "class_names",
        multiple=True,
        metavar="LABEL=NAME",
        callback=_pairs,
        help="What to call a class.",
    ),
    _text("--focus", metavar="LABEL", help="The outcome that the reader cares about."),
    click.option("--config", type=FILE, metavar="FILE", help="Your own words and look, in TOML."),
    _text("--title", help="The report's title."),
    click.option("--lang", type=click.Choice(["en", "ko"]), help="The report's language."),
)
all_options = _options(
    click.argument("source", type=TABLE),
    click.option("--data", type=TABLE, metavar="FILE", help="The table that it learned from."),
    rows_options,
    click.option(
        "--threshold", type=float, metavar="P", help="Flag a case from this chance, such as 0.3."
    ),
    _text("--by", multiple=True, metavar="COLUMN", help="Give results for each of its groups."),
    click.option(
        "--compare", type=FILE, metavar="MODEL", multiple=True, help="A challenger of any kind."
    ),
    click.option(
        "--preprocess",
        type=FILE,
        metavar="FILE",
        multiple=True,
        help="A scaler or encoder saved on its own.",
    ),
    _text("--feature-names", metavar="A,B,C", callback=_names, help="Names of the columns."),
    click.option("--trust", is_flag=True, help="Run the model file's own code, if it needs that."),
    wording_options,
    click.option("--template", type=FILE, metavar="DIR", help="Templates to use instead of ours."),
    growing_options,
)


sending_options = _options(
    _text("--to", multiple=True, metavar="ADDRESS", help="A recipient of the .eml draft."),
    _text("--subject", help="The subject of the .eml draft."),
    click.option(
        "--theme", type=FILE, metavar="FILE", help="A deck or document whose look to take."
    ),
)


def _output(suffixes: Sequence[str], **settings: Any) -> Callable[[Command], Command]:
    text = f"A file to write: {' '.join(suffixes)}"
    return click.option(
        "-o", "--output", "outputs", type=FILE, metavar="FILE", multiple=True, help=text, **settings
    )


class _WrongCall(click.ClickException):
    exit_code = 2


class _Command(GroupedHelp):
    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        with _printing():  # --help
            return super().parse_args(context, args)


class _Explain(click.Group):
    command_class = _Command

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        with _printing():  # --help and --version
            return super().parse_args(context, args)

    def invoke(self, context: click.Context) -> Any:
        for stream, errors in ((sys.stdout, "replace"), (sys.stderr, "backslashreplace")):
            if hasattr(stream, "reconfigure"):  # rules and names may be in any script
                stream.reconfigure(encoding="utf-8", errors=errors)
        shown = partial(without_typed_passwords, arguments=list(context.args))
        try:
            return super().invoke(context)
        except UsageError as error:
            raise _WrongCall(as_typed(shown(str(error)))) from None
        except ExplainerError as error:
            raise click.ClickException(as_typed(shown(str(error)))) from None
        except click.UsageError as error:  # it repeats a URL that was typed in the wrong place
            if (message := shown(error.format_message())) == error.format_message():
                raise
            raise click.UsageError(message, error.ctx) from None
        except MemoryError:
            raise click.ClickException("There is not enough memory for these inputs.") from None


@click.group(cls=_Explain, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="explainer")
def main() -> None:
    """Turn a decision tree into a report that a manager can read.

    SOURCE is a saved model, or a table with --target, from which a tree is grown.
    """


@main.command()
@all_options
@_output(formats.REPORTS, default=["report.pdf"], show_default=True)
@sending_options
def report(
    outputs: Sequence[Path],
    to: Sequence[str],
    subject: str | None,
    theme: Path | None,
    **inputs: Any,
) -> None:
    """Write the whole report."""
    _check(outputs, formats.REPORTS, inputs)
    _check_email(outputs, to, subject)
    with _pdf_process(outputs), _progress() as advance:
        result = _explain(inputs, advance)
        result.save(*outputs, to=to, subject=subject, theme=theme)
    _tell([*result.notes, *_warnings(result), *result.advice, _wrote(outputs)])


@main.command()
@all_options
@click.option("--now", type=TABLE, metavar="TABLE", required=True, help="The latest rows.")
@_output(formats.REPORTS, default=["check.pdf"], show_default=True)
@click.option("--strict", is_flag=True, help=f"Exit with {DOES_NOT_HOLD} unless the model holds.")
@sending_options
def check(
    now: Path | str,
    outputs: Sequence[Path],
    strict: bool,
    to: Sequence[str],
    subject: str | None,
    theme: Path | None,
    **inputs: Any,
) -> None:
    """Check that the model still holds on later rows."""
    _check(outputs, formats.REPORTS, inputs | {"now": now})
    _check_email(outputs, to, subject)
    with _pdf_process(outputs), _progress() as advance:
        result = _explain(inputs | {"by": (), "compare": False}, advance, summarises_rows=True)
        found = result.check(now, sheet=inputs["sheet"])
        found.save(*outputs, to=to, subject=subject, theme=theme)
    _print(f"{found}\n")
    if inputs["by"] or inputs["compare"]:
        _tell(["--by and --compare are for `explain report`. The check leaves them out."])
    _tell([*result.notes, _wrote(outputs)])
    if strict and found.verdict != "holds":
        raise SystemExit(DOES_NOT_HOLD)


@main.command()
@all_options
@_output(formats.CONFIGS, required=True)
def init(outputs: Sequence[Path], **inputs: Any) -> None:
    """Write a config to edit, with the preparation that was recovered."""
    from explainer.app.init import write_config

    _check(outputs, formats.CONFIGS, inputs)
    with _progress() as advance:
        result = _explain(inputs, advance)
        write_config(result, outputs)
    _tell([*result.notes, _wrote(outputs)])


@main.command()
@all_options
@click.option("--format", "style", type=click.Choice(formats.RULE_FORMATS), default="text")
@click.option(
    "--dialect",
    type=click.Choice(formats.DIALECTS, case_sensitive=False),
    help="The database that the SQL is for.",
)
def rules(style: str, dialect: str | None, **inputs: Any) -> None:
    """Print every rule and group."""
    with _progress() as advance:
        result = _explain(inputs, advance)
    _print(result.text(style, dialect))
    _tell(result.notes)


@main.command()
@all_options
@_output(formats.DIAGRAMS, required=True)
def diagram(outputs: Sequence[Path], **inputs: Any) -> None:
    """Draw the decision map alone."""
    _check(outputs, formats.DIAGRAMS, inputs)
    with _progress() as advance:
        result = _explain(inputs, advance)
        result.save_diagram(*outputs)
    _tell([*result.notes, _wrote(outputs)])


@main.command()
@click.argument("source", metavar="TABLE", type=TABLE)
@_options(rows_options, growing_options, wording_options)
@_output(formats.MODELS, required=True)
def fit(outputs: Sequence[Path], **inputs: Any) -> None:
    """Grow a tree from a table, and save it with its evidence."""
    from explainer.app.databases import TableAccess
    from explainer.app.saving import notes_on_file

    _check(outputs, formats.MODELS, inputs)
    if (
        not TableAccess()
        .with_choices(inputs["db"], None)
        .is_table(inputs["source"], inputs["target"] or "")
    ):
        name = Path(inputs["source"]).name
        raise UsageError(f"{name} is not a table. Give a CSV, Excel or Parquet file.")
    with _progress() as advance:
        result = _explain(inputs, advance)
        result.save_model(*outputs)
    _print(result.text())
    left_out = notes_on_file(result._analysis, result._findings)
    _tell([*result.notes, *_warnings(result), *left_out, _wrote(outputs)])


@main.command()
@all_options
@click.option("--row", type=COUNT, metavar="N", help="The row of --data to explain, from 1.")
@_text(
    "--case", multiple=True, metavar="NAME=VALUE", callback=_pairs, help="One value of the case."
)
@_output(formats.CASES)
def why(outputs: Sequence[Path], row: int | None, case: dict[str, str], **inputs: Any) -> None:
    """Explain the verdict on one case."""
    from explainer.app.why_row import explain_row

    _check(outputs, formats.CASES, inputs)
    if (row is None) == (not case):
        raise UsageError("Say which case to explain, with either --row N or --case NAME=VALUE.")
    if row:
        explanation, notes = explain_row(row, inputs)
        _tell(notes)
    else:
        explanation = _explain(inputs, summarises_rows=True).why(case)
    if outputs:
        explanation.save(*outputs)
        _tell([_wrote(outputs)])
    else:
        _print(f"{explanation}\n")


@main.command()
@all_options
@click.argument("table", type=FILE)
@_output(formats.LISTS, required=True)
@click.option("--top", type=COUNT, metavar="N", help="Only the N best rows, best first.")
@_text("--value", metavar="COLUMN", help="Rank by the chance times this amount.")
def predict(
    table: Path, outputs: Sequence[Path], top: int | None, value: str | None, **inputs: Any
) -> None:
    """Write the rows of TABLE, each with its prediction and the reason."""
    _check(outputs, formats.LISTS, inputs | {"table": table})
    result = _explain(inputs)
    _tell(result.notes)
    for path in outputs:
        with _progress() as advance:
            count = result.predict(
                table, path, top=top, value=value, sheet=inputs["sheet"], progress=advance
            )
        _tell([f"Wrote {path} with {count:,} {'row' if count == 1 else 'rows'}.", *count.notes])


def _explain(
    inputs: dict[str, Any],
    progress: Callable[[float], None] | None = None,
    *,
    summarises_rows: bool = False,
) -> "Report":
    from explainer.app.explain import explain

    return explain(**inputs, progress=progress, _summarises_rows=summarises_rows)


def _check(outputs: Iterable[Path], suffixes: Sequence[str], inputs: dict[str, Any]) -> None:
    from explainer.app.writing import check_output

    given = [*inputs.values(), *inputs.get("preprocess", ()), *inputs.get("compare", ())]
    for path in outputs:
        check_output(path, suffixes, [each for each in given if isinstance(each, Path)])


def _check_email(outputs: Iterable[Path], to: Sequence[str], subject: str | None) -> None:
    if (to or subject) and not any(path.suffix.lower() == ".eml" for path in outputs):
        raise UsageError("--to and --subject are for an email draft. Add -o report.eml.")


def _pdf_process(outputs: Iterable[Path]) -> AbstractContextManager[None]:
    from explainer.documents.pdf_process import second_process

    needs_pdf = any(path.suffix.lower() in (".pdf", ".eml") for path in outputs)
    # The command's own process starts it; a program that calls `main` sets its pages itself.
    is_own_process = click.get_current_context().obj == OWN_PROCESS
    return second_process() if needs_pdf and is_own_process else nullcontext()


@contextmanager
def _progress() -> Iterator[Callable[[float], None] | None]:
    """A bar on a terminal, which leaves no trace once the work is done."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = click.progressbar(length=100, label="Working", file=sys.stderr, show_eta=False)
    bar.render_progress()
    try:
        yield lambda share: bar.update(int(99 * share) - bar.pos)
    finally:
        click.echo("\r\033[K\033[?25h", err=True, nl=False)


def _warnings(result: "Report") -> list[str]:
    return [f"Warning: {warning}" for warning in result.warnings]


def _wrote(outputs: Iterable[Path]) -> str:
    return f"Wrote {', '.join(as_typed(str(path)) for path in outputs)}."


def _print(text: str) -> None:
    with _printing():
        click.echo(text, nl=False)


@contextmanager
def _printing() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly on this
    except OSError as error:
        sys.stdout = None  # or Python would try the write again as it exits
        raise click.ClickException(f"Cannot write the output: {error.strerror}.") from None


def _tell(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line, err=True)
