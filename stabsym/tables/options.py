"""What a user can say about how a table is to be read."""

from dataclasses import dataclass
from numbers import Integral

from stabsym.core.errors import InputError

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")


@dataclass(frozen=True)
class Reading:
    """Each field is a keyword and a flag of the same name. None leaves the matter to the table."""

    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    header: int | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.dates not in (None, *DATE_ORDERS):
            raise InputError(f"The order of dates must be 'dmy' or 'mdy', not {self.dates!r}.")
        if not isinstance(self.sheet, str | None):
            raise InputError(f"A sheet is chosen by its name, such as 'Sheet1', not by {self.sheet!r}.")
        if self.header is not None and not (isinstance(self.header, Integral) and self.header >= 1):
            raise InputError(f"The header is a row's number, counted from 1, not {self.header!r}.")
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"There is no text encoding named {self.encoding!r}. Give one such as utf-8, cp1250 or "
                "shift-jis."
            ) from None
