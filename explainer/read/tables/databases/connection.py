"""What every engine does: run one query at a time, and fail with one clear error."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from explainer.errors import ExplainerError
from explainer.passwords import without_passwords
from explainer.sql.engines import ENGINES, Engine

LONGEST_REASON = 300
SECONDS_BETWEEN_LOOKS = 0.1
Result = TypeVar("Result")
Fetched = list[tuple[str, Any]]  # each column's name, with a pyarrow array or a list


class Cast(NamedTuple):
    """How to ask for a column. In each pattern, {0} is its name."""

    name: str
    fetched: str = "{0}"  # gives the value that the engine compares
    days: str | None = None  # for a duration, which is fetched as it is but compared in days


class QueryRefused(ExplainerError):
    """The engine is still there, but it did not run the query."""


def driver(module: str, title: str, package: str, extra: str | None) -> Any:
    try:
        return import_module(module)
    except ImportError:
        own = f' (or, in Explainer\'s folder: pip install ".[{extra}]")' if extra else ""
        raise ExplainerError(
            f'{title} needs a driver that is not installed. Run: pip install "{package}"{own}'
        ) from None


class Connection(ABC):
    dialect: str
    title: str
    password: str | None = None
    listing: str  # a query for the names of the tables

    @property
    def engine(self) -> Engine:
        return ENGINES[self.dialect]

    @abstractmethod
    def _run(self, sql: str) -> Fetched: ...

    @abstractmethod
    def close(self) -> None: ...

    def _cancel(self) -> None:  # noqa: B027
        """Stops the query that Ctrl-C interrupted, where the driver does not."""

    def _interruption(self, error: BaseException) -> BaseException | None:
        """Ctrl-C or another signal, which a driver may have wrapped in an error of its own."""
        chain = error, error.__cause__, error.__context__
        return next((each for each in chain if each and not isinstance(each, Exception)), None)

    def _is_lost(self, error: BaseException) -> bool:
        return False

    def _casts(self, sql: str) -> list[Cast]:
        return [Cast(name) for name, _ in self._run(sql)]

    def files(self, path: Path) -> str | None:
        """A FROM clause for a file or folder of Parquet, if it is that and the engine reads it."""
        return None

    def durations(self, path: Path) -> dict[str, str]:
        """The unit of each column of those files that holds durations, which it reads as ticks."""
        return {}

    @contextmanager
    def in_one_order(self, sql: str) -> Iterator[None]:
        """Meanwhile the query meets its rows in the same order every time."""
        yield

    def fetch(self, sql: str, subject: str) -> Fetched:
        return self._guarded(lambda: self._run(sql), f"read {subject} with")

    def casts(self, sql: str, subject: str) -> list[Cast]:
        return self._guarded(lambda: self._casts(sql), f"read {subject} with")

    def _aside(self, work: Callable[[str], Result], sql: str) -> Result:
        """On another thread, for a driver that heeds no Ctrl-C while it waits."""
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(work, sql)
            try:
                while not wait([answer], SECONDS_BETWEEN_LOOKS).done:
                    pass
                return answer.result()
            finally:
                while not answer.done():  # the query may not even have begun
                    self._cancel()
                    wait([answer], SECONDS_BETWEEN_LOOKS)

    def _guarded(self, work: Callable[[], Result], doing: str = "connect to") -> Result:
        """Our error is raised outside the handler, so that it keeps nothing of the driver's."""
        try:
            return work()
        except (ExplainerError, MemoryError):
            raise
        except BaseException as error:  # drivers share no class of error
            failure = self._interruption(error) or self._failure(error, doing)
        if not isinstance(failure, Exception):
            with suppress(Exception):
                self._cancel()
        raise failure

    def _failure(self, error: BaseException, doing: str) -> ExplainerError:
        reason = self._reason(error)
        if doing != "connect to" and self._is_lost(error):
            return ExplainerError(f"The connection to {self.title} was lost: {reason}. Try again.")
        return QueryRefused(f"Cannot {doing} {self.title}: {reason}.")

    def _reason(self, error: BaseException) -> str:
        """Only the first line: later ones repeat the query."""
        text = without_passwords(self._message(error), self.password).strip()
        return (text or type(error).__name__).splitlines()[0][:LONGEST_REASON].rstrip(". ")

    def _message(self, error: BaseException) -> str:
        return str(error)


def by_column(cursor: Any) -> Fetched:
    """The answer on a DB-API cursor."""
    names = [each[0] for each in cursor.description]
    rows = cursor.fetchall()
    return [(name, [row[place] for row in rows]) for place, name in enumerate(names)]
