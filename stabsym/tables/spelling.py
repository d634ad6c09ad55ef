"""Reading numbers and dates as people spell them."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stabsym.tables.table import Column, Floats, Table

PLAIN_NUMBER = re.compile(
    r"[+-]?+(?![1-9]\d{0,2}\.\d{3}$|0\d|\d{16,}$)(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII
)
"""A number with only one reading. 1.234 may be above a thousand, and 01 or 16 digits may be a code."""

_TO_ASCII = str.maketrans("−０１２３４５６７８９．，＋－％", "-0123456789.,+-%")
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₽₩₺₪]|USD|EUR|GBP|CHF|JPY|kr\.?|zł)"
_DECORATED = re.compile(
    rf"'?(?P<open>\()?(?P<before>[+-]?){_CURRENCY}?\s?(?P<after>[+-]?)(?P<digits>[\d.,](?:[\d.,'’\s]*[\d.,])?)"
    rf"(?P<exponent>[eE][+-]?\d{{1,3}})?(?P<trailing>-?)\s?(?:(?P<percent>%)|{_CURRENCY})?(?(open)\))"
)
_ACCOUNTING = re.compile(rf"({_CURRENCY})\s*(\(.*\)|-)|(\(.*\)|-)\s*{_CURRENCY}")
"""A spreadsheet's accounting format: $(5) is −5, and $ - is 0."""
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{2,3}})*[{other}'’\s]\d{{3}})(?:[{mark}](\d*))?"
    )
    for mark, other in (".,", ",.")
}
_LONGEST_VALUE = 400

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_TIME = rf"(?:(?:,? |T){_CLOCK} ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
_YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{_TIME}|\d{{4}}-[01]\d", re.IGNORECASE)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:\d\d){{1,2}}{_TIME}", re.IGNORECASE)
_NAMED_MONTH = re.compile(
    rf"(?:[a-z]+day,? |[a-z]{{3}}, )?(?:{_DAY}[- ]{_MONTH}|{_MONTH} {_DAY}),?[- ]"
    rf"(?P<year>(?:\d\d){{1,2}}){_TIME}",
    re.IGNORECASE,
)
_DURATION = re.compile(
    r"(?:(?P<days>-?\d{1,9}) days?,? ?)?"
    r"(?:(?P<sign>[+-]?)(?P<hours>\d{1,9}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?)?"
)
_ISO_DURATION = re.compile(
    r"(?P<sign>-?)P(?=T?\d)(?:(?P<days>\d{1,9})D)?"
    r"(?:T(?:(?P<hours>\d{1,9})H)?(?:(?P<minutes>\d{1,9})M)?(?:(?P<seconds>\d{1,9}(?:\.\d+)?)S)?)?"
)
_NANOSECONDS = re.compile(r"(?<=:\d\d\.\d{6})\d+")
_FIRST_YEAR = 69
"""Of the hundred that two digits can mean, from 1969 on."""


def count_of_colons(word: str) -> int:
    """Return 1 for a duration such as 57:04, 2 for one such as 1:18:23, and 0 for any other word."""
    return word.count(":") if re.fullmatch(r"\d+(:[0-5]\d){1,2}(\.\d+)?", word) else 0


def is_calendar_date(word: str) -> bool:
    """Return whether a word names a day, and not just a time of day or a duration."""
    return any(form.fullmatch(word) for form in (_YEAR_FIRST, _YEAR_LAST, _NAMED_MONTH))


def is_money(word: str) -> bool:
    return bool(re.search(_CURRENCY, word))


def _number(word: str, mark: str) -> float:
    parts = _DECORATED.fullmatch(word.translate(_TO_ASCII)) if len(word) <= _LONGEST_VALUE else None
    digits = parts and _DIGITS[mark].fullmatch(parts["digits"])
    if not parts or not digits or not any(digits.groups()):
        return nan
    signs = (parts["open"] or "") + parts["before"] + parts["after"] + parts["trailing"]
    if len(signs) > 1:
        return nan
    exponent = int((parts["exponent"] or "e0")[1:]) - (2 if parts["percent"] else 0)
    size = float(f"{re.sub(r'[^0-9]', '', digits[1])}.{digits[2] or 0}e{exponent}")
    return -size if signs in ("-", "(") else size


def _word_numbers(words: tuple[str, ...], mark: str, *, accounting: bool = True) -> Floats:
    numbers = np.array([_number(word, mark) for word in words], dtype=np.float64)
    for place in np.flatnonzero(np.isnan(numbers)) if accounting else ():
        if parts := _ACCOUNTING.fullmatch(words[place]):
            amount = parts[2] or parts[3]
            numbers[place] = 0 if amount == "-" else _number(amount, mark)
    return numbers


def _word_days(words: tuple[str, ...], order: str, *, durations: bool = True, pivot: bool = True) -> Floats:
    """Read words as days since 1970. A time of day alone, or a duration, is its length in days."""
    # One cell's nanoseconds would narrow the years that pandas can read in the others.
    words = tuple(_NANOSECONDS.sub("", word) for word in words)
    texts = np.array([_year_first(word, order, pivot) for word in words], dtype=object)
    days = np.full(len(words), nan)
    for form in ("ISO8601", "mixed"):  # The first is far quicker.
        if (rest := np.isnan(days) & pd.notna(texts)).any():
            days[rest] = _days(texts[rest], form)
    if durations:
        unread = np.flatnonzero(np.isnan(days))
        days[unread] = [_duration(words[place]) for place in unread]
    return days


def _duration(word: str) -> float:
    """Read a duration in days, or give NaN. pandas' parser would take any number, and much text, for one."""
    if not word or not (parts := _DURATION.fullmatch(word) or _ISO_DURATION.fullmatch(word)):
        return nan
    days, hours, minutes, seconds = (float(parts[n] or 0) for n in ("days", "hours", "minutes", "seconds"))
    sign = -1 if parts["sign"] == "-" else 1
    clock = sign * (3_600 * hours + 60 * minutes + seconds)
    # The days of "-1 days +23:00:00" have a sign of their own.
    return (86_400 * (days if parts.re is _DURATION else sign * days) + clock) / 86_400


def _days(texts: NDArray[np.object_], form: str) -> Floats:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        moments = pd.to_datetime(pd.Index(texts, dtype=object), format=form, errors="coerce", utc=True)
    stamps = moments.tz_localize(None).to_numpy(dtype="datetime64[us]")
    return np.asarray((stamps - np.datetime64(0, "us")) / np.timedelta64(1, "D"), dtype=np.float64)


def _year_first(word: str, order: str, pivot: bool) -> str | None:
    """Rewrite a date so that pandas cannot misread it. Give None for other text, where it finds dates too."""
    if _YEAR_FIRST.fullmatch(word):
        return word
    if parts := _NAMED_MONTH.fullmatch(word):
        start, end = parts.span("year")
        return word[:start] + _full_year(parts["year"]) + word[end:] if pivot else word
    if re.fullmatch(_CLOCK, word, re.IGNORECASE):
        return f"1970-01-01 {word}"
    if not (parts := _YEAR_LAST.fullmatch(word)):
        return None
    day, month = (parts[1], parts[3]) if order == "dmy" else (parts[3], parts[1])
    year, time = re.split(r"(?<=\d)(?!\d)", word[parts.end(3) + 1 :], maxsplit=1)
    return f"{_full_year(year)}-{month:0>2}-{day:0>2}{time}" if int(month) <= 12 else None


def _full_year(year: str) -> str:
    return year if len(year) == 4 else f"{19 if int(year) >= _FIRST_YEAR else 20}{year}"


@dataclass(frozen=True)
class Notation:
    """A kind of value that has two rival styles."""

    styles: tuple[str, str]
    read_words: Callable[[tuple[str, ...], str], Floats]
    keeps_numbers: bool
    keyword: str
    """The option that declares the style, which is the `subject`."""
    subject: str

    def declared(self, table: Table) -> str | None:
        style: str | None = getattr(table.reading, self.keyword)
        return style

    def rival(self, style: str) -> str:
        return self.styles[style == self.styles[0]]

    def read(self, column: Column, style: str) -> Floats:
        """Read a column, with NaN for blank or unreadable cells. `style` decides cells with two readings."""
        values = column.numbers if self.keeps_numbers else np.full(len(column.codes), np.nan)
        if column.words:
            words = self._words(column, style).copy()
            words[np.isnan(words)] = self._rival_words(column, style)
            values = column.spread(words, values)
        infinite = np.isinf(values)
        return np.where(infinite, np.nan, values) if infinite.any() else values

    def both_ways(self, column: Column) -> tuple[Floats, Floats]:
        """Read each row's word in the first style, and in the second."""
        first, second = (column.spread(self._words(column, style), nan) for style in self.styles)
        return first, second

    def ambiguous(self, column: Column) -> NDArray[np.bool_]:
        first, second = self.both_ways(column)
        return (first < second) | (first > second)

    def against(self, column: Column, style: str) -> NDArray[np.bool_]:
        """Mark the cells that only the rival style can read."""
        words = np.isnan(self._words(column, style))
        words[words.copy()] = ~np.isnan(self._rival_words(column, style))
        # Plain fractions were converted when the file was read, but they had a point.
        fractions = (column.numbers > np.floor(column.numbers)) & (style == ",")
        return column.spread(words, fractions.astype(np.float64)) > 0

    def evidence(self, column: Column) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Mark, for each style, the cells that only it can read."""
        return self.against(column, self.styles[1]), self.against(column, self.styles[0])

    def _words(self, column: Column, style: str) -> Floats:
        if (key := (self.read_words, style)) not in column.parsed:
            column.parsed[key] = self.read_words(column.words, style) if column.words else np.empty(0)
        return column.parsed[key]

    def _rival_words(self, column: Column, style: str) -> Floats:
        """Read in the rival style the words that `style` cannot read."""
        unread = np.flatnonzero(np.isnan(self._words(column, style)))
        if (known := column.parsed.get((self.read_words, self.rival(style)))) is not None:
            return known[unread]
        return self.read_words(tuple(column.words[code] for code in unread), self.rival(style))


NUMBERS = Notation((".", ","), _word_numbers, True, "decimal", "decimal mark")
DATES = Notation(("dmy", "mdy"), _word_days, False, "dates", "date order")
UNBRACKETED_NUMBERS = replace(NUMBERS, read_words=partial(_word_numbers, accounting=False))
"""Without the accounting format, as categories are compared, and as models before revision 3 read numbers."""


def notation_of(style: str) -> Notation:
    return DATES if style in DATES.styles else NUMBERS


def dates_of_version_1(latest_day: float) -> Notation:
    """Return the notation in which a model of version 1.0 read its dates, which ran up to `latest_day`.

    It read no durations. It took 31 Jan 70 for 2070, and if so it must go on doing that.
    """
    pivot = latest_day < DATES.read_words((f"20{_FIRST_YEAR}-01-01",), "dmy")[0]
    return replace(DATES, read_words=partial(_word_days, durations=False, pivot=pivot))
