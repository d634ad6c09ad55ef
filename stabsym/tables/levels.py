"""Deciding which cells name the same category, group or class.

Categories and groups ignore letter case, spacing and the way in which a number is written. Classes do not:
merging two would count taking one for the other as no error, and so would lower the bound.
"""

import re
from collections import Counter

import numpy as np

from stabsym.core.errors import InputError
from stabsym.tables.spelling import UNBRACKETED_NUMBERS
from stabsym.tables.table import LARGEST_EXACT, Column, Rows, fold, number_text, quoted

Levels = tuple[list[str], Rows]
"""A key for each distinct cell, and each row's index into the keys. Cells with one key name one level."""

_BOOLEANS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_SYNONYMS = _BOOLEANS | {"1,0": "1", "0,0": "0"}
_EXAMPLES = 3
_LONG_INTEGER = re.compile(r"-?\d{16,}")
_ABBREVIATION = re.compile(r"[A-Z]{2,5}")


def level_key(word: str) -> str:
    """Return the form in which a word that is no number is compared."""
    # pandas writes the time after a date or a whole number of days only if another row needs one.
    folded = fold(word).removesuffix(" 00:00:00")
    return _SYNONYMS.get(folded, folded)


def levels_of(column: Column) -> Levels:
    """Return a column's categories, with keys that are the same however the table was saved."""
    numbers, codes = np.unique(column.numbers, return_inverse=True)
    keys = ["" if np.isnan(number) else number_text(number) for number in numbers]
    for word, number in zip(column.words, UNBRACKETED_NUMBERS.read_words(column.words, "."), strict=True):
        keys.append(level_key(word) if np.isnan(number) else number_text(number))
    return keys, np.where(column.codes >= 0, column.codes + len(numbers), codes)


def _groups_of(column: Column) -> Levels:
    """Return the categories, but with every digit of an identifier that is too long for a double."""
    keys, codes = levels_of(column)
    for place, word in enumerate(column.words, len(keys) - len(column.words)):
        if _LONG_INTEGER.fullmatch(word):
            keys[place] = word.lstrip("0")
    return keys, codes


def _classes_of(column: Column) -> Levels:
    """Return a column's classes. Only spacing, and the words for true and false, may vary within one."""
    column = column.as_spelt()
    keys, codes = levels_of(column)
    spellings = (_BOOLEANS.get(word.casefold()) or " ".join(word.split()) for word in column.words)
    return [*keys[: len(keys) - len(column.words)], *spellings], codes


def _numbered(levels: Levels) -> Rows:
    keys, codes = levels
    known: dict[str, int] = {}
    return np.array([known.setdefault(key, len(known)) for key in keys], dtype=np.intp)[codes]


def level_numbers(column: Column) -> Rows:
    """Return a number for each cell, which two cells share if they name one group."""
    return _numbered(_groups_of(column))


def class_numbers(labels: Column) -> Rows:
    """Return a number for each cell, which two cells share if they name one class."""
    return _numbered(_classes_of(labels))


def predicted_class_numbers(labels: Column, predictions: Column) -> Rows:
    """Return the `class_numbers` of the labels that the predictions name, or −1 where they name none.

    Another program may write 1 as 1.0, so a prediction also names the one class that looks like it.
    """
    numbers, firsts = np.unique(class_numbers(labels), return_index=True)
    (exact, codes), (loose, loose_codes) = _classes_of(labels), _groups_of(labels)
    by_spelling = dict(zip((exact[code] for code in codes[firsts]), numbers, strict=True))
    looks = [loose[code] for code in loose_codes[firsts]]
    counts = Counter(looks)
    by_look = {look: number for look, number in zip(looks, numbers, strict=True) if counts[look] == 1}

    def look_up(known: dict[str, int], levels: Levels) -> Rows:
        return np.array([known.get(key, -1) for key in levels[0]], dtype=np.intp)[levels[1]]

    found = look_up(by_spelling, _classes_of(predictions))
    return np.where(found >= 0, found, look_up(by_look, _groups_of(predictions)))


def require_clear_classes(name: str, column: Column) -> None:
    """Refuse an NA among abbreviations. It may be North America, and leaving it out would lose a class."""
    require_distinct_codes(name, column, "class")
    others = [column.words[code] for code in np.unique(column.codes[column.codes >= 0])]
    alike = [word for word in others if _ABBREVIATION.fullmatch(word) and word.casefold() not in _BOOLEANS]
    if (count := dict(column.markers).get("NA")) and 2 * len(alike) > len(others):
        raise InputError(
            f"Column {quoted(name)} has 'NA' in {count:,} rows, among classes such as {quoted(alike[0])}. If "
            "it is a class, give it another name. If it means no label, empty those cells."
        )


def require_distinct_codes(name: str, column: Column, noun: str) -> None:
    """Refuse identifiers that have lost digits, as 1.23457E+18 has in a spreadsheet."""
    if len(long := np.flatnonzero(np.abs(column.numbers) >= LARGEST_EXACT)):
        raise InputError(
            f"Column {quoted(name)}: the {noun} {quoted(column.text(long[0]))} is a rounded number, with too "
            f"many digits to be told from its neighbours. Store each {noun} as text, with all its digits."
        )


def class_notices(name: str, column: Column) -> list[str]:
    """Name the words taken for no label, the classes with two spellings, and those that look alike."""
    start = f"Column {quoted(name)}:"
    notices = [
        f"{start} {quoted(marker)} is read as no label, in {count:,} rows, which are left out."
        for marker, count in column.markers
    ]
    column = column.as_spelt()
    if merged := _spellings(column, _classes_of(column), " = "):
        notices.append(f"{start} these count as one class: {merged}.")
    examples = column.take(np.unique(class_numbers(column), return_index=True)[1])
    if alike := _spellings(examples, _groups_of(examples), " and "):
        notices.append(
            f"{start} these count as different classes: {alike}. If they are one, spell it one way."
        )
    return notices


def group_notices(name: str, column: Column) -> list[str]:
    """Name the groups that have two spellings."""
    column = column.as_spelt()
    merged = _spellings(column, _groups_of(column), " = ") if column.words else ""
    return [f"Column {quoted(name)}: these count as one group: {merged}."] if merged else []


def category_notices(name: str, column: Column) -> list[str]:
    """Name the categories that have two spellings."""
    merged = _spellings(column, levels_of(column), " = ") if column.words else ""
    cure = "If they differ, give them other names."
    return [f"Column {quoted(name)}: these count as one category: {merged}. {cure}"] if merged else []


def _spellings(column: Column, levels: Levels, between: str) -> str:
    """List the first few levels that the column spells in several ways."""
    keys, codes = levels
    spellings: dict[str, dict[str, None]] = {}
    for code, row in zip(*np.unique(codes, return_index=True), strict=True):
        spellings.setdefault(keys[code], {})[column.text(row)] = None
    several = [between.join(map(quoted, texts)) for texts in spellings.values() if len(texts) > 1]
    more = f", and {len(several) - _EXAMPLES:,} more" if len(several) > _EXAMPLES else ""
    return "; ".join(several[:_EXAMPLES]) + more
