"""The fitted built-in model: how it predicts, and its file, which is one JSON object with no code in it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from math import isclose
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stabsym.certificate.builtin.ridge import blocks, similarity
from stabsym.certificate.learners import Predictor, class_array
from stabsym.core.errors import InputError
from stabsym.core.files import require_writable, write_atomically
from stabsym.core.result import Progress, silent
from stabsym.tables.encoding import Encoder
from stabsym.tables.reading import Source, read_table
from stabsym.tables.table import Floats, Reading

FORMAT, VERSION = "stabsym-model", 2
_LARGEST_FILE = 256 * 2**20
_HEAD = 64
"""A model file names its format within so many bytes."""
_PLAIN = str | int | float


@dataclass(frozen=True, eq=False, repr=False)
class Model(Predictor):
    """Output i is offsets[i] + Σ_j coefficients[j, i]·k(centres[j], features·projection).

    With three or more classes, each has an output, and the largest wins. Otherwise each output is a stage,
    and the score is their weighted mean after clipping to [low, high].
    """

    encoder: Encoder
    columns: tuple[str, ...]
    """The columns that training was offered, in order. They name those of an array that has as many."""
    all_but_target: tuple[str, ...]
    """Those with the group's and the dropped ones in their places, which name an array likewise."""
    projection: Floats
    centres: Floats
    coefficients: Floats
    offsets: Floats
    low: float
    high: float
    classes: tuple[Any, ...] = ()
    """Empty for regression. Of two, the second is predicted where the score is positive."""
    weights: tuple[float, ...] = (1.0,)

    def _predict(self, source: Source, reading: Reading) -> tuple[NDArray[Any], list[str]]:
        for names in (self.columns, self.all_but_target):
            if isinstance(source, np.ndarray) and source.shape[1:] == (len(names),):
                source = pd.DataFrame(source, columns=list(names), copy=False)
        rows = read_table(source, reading)
        values, notices = self.encoder.read_new(rows)
        return rows.lined_up(self.answers(values)), notices

    def answers(self, values: Floats, progress: Progress = silent) -> NDArray[Any]:
        found = self.decisions(values, progress)
        return class_array(self.classes)[found] if self.classes else found

    def decisions(
        self, values: Floats, progress: Progress = silent, title: str = "Predicting"
    ) -> NDArray[Any]:
        """Return a number, or an index into `classes`, for each row."""
        found = np.empty(len(values), dtype=np.intp if self.classes else np.float64)
        for block, scores in self._block_scores(values, progress, title):
            if len(self.classes) > 2:
                found[block] = scores.argmax(axis=1)
            else:
                found[block] = scores > 0 if self.classes else scores
        return found

    def scores(self, values: Floats) -> Floats:
        """Return a score for each row, or with three or more classes, for each row and class."""
        scores = np.empty((len(values), len(self.classes)) if len(self.classes) > 2 else len(values))
        for block, part in self._block_scores(values, silent, ""):
            scores[block] = part
        return scores

    def _block_scores(self, values: Floats, progress: Progress, title: str) -> Iterator[tuple[slice, Floats]]:
        for block in blocks(len(values), title, progress):
            points = self.encoder.features(values[block]) @ self.projection
            outputs = self.offsets + similarity(points, self.centres) @ self.coefficients
            if len(self.classes) <= 2:
                # The second clip only undoes rounding.
                outputs = np.clip(np.clip(outputs, self.low, self.high) @ self.weights, self.low, self.high)
            yield block, outputs


def require_model_place(path: Path) -> None:
    """Refuse a place where a model cannot go, or would replace something that is not a model."""
    require_writable(path)
    if path.exists():
        with path.open("rb") as file:
            head = file.read(_HEAD)
        if head and f'"{FORMAT}"'.encode() not in head:
            raise InputError(
                f"Saving would overwrite {str(path)!r}, which is not a model. Name another file."
            )


def save_model(model: Model, certificate: dict[str, Any], path: str | PathLike[str]) -> None:
    """Write the model file. JSON keeps every double exactly, so the loaded model is the certified one."""
    require_model_place(Path(path))
    stored = {
        name: part.tolist() if isinstance(part, np.ndarray) else part for name, part in vars(model).items()
    }
    stored["encoder"] = model.encoder.stored()
    stored["classes"] = [label if _is_plain(label) else str(label) for label in model.classes]
    content = {"certificate": certificate, "model": stored}
    document = {"format": FORMAT, "version": VERSION, "sha256": _digest(content), **content}
    write_atomically(Path(path), json.dumps(document).encode() + b"\n")


def _is_plain(label: object) -> bool:
    return isinstance(label, _PLAIN) and label not in (np.inf, -np.inf)


def _digest(content: dict[str, Any]) -> str:
    return sha256(json.dumps(content, sort_keys=True, allow_nan=False).encode()).hexdigest()


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model that `Certificate.save` or `stabsym certify --save` wrote. No code in it is run.

    Args:
        path: The model file, from this or any earlier release.

    Returns:
        The model, whose `predict` takes a file, a frame or an array.

    Raises:
        InputError: The file cannot be read, is damaged, or is from a later release.

    Example:
        >>> import numpy as np
        >>> table = np.random.default_rng(0).uniform(size=(30, 2))
        >>> stabsym.certify(table, 1).save("model.json")
        >>> load_model("model.json").predict(table).shape
        (30,)
    """
    name = repr(str(path))
    try:
        with Path(path).open("rb") as file:
            document = json.loads(file.read(_LARGEST_FILE))
        if document["format"] != FORMAT:
            raise ValueError
        if (version := document["version"]) in (1, VERSION):
            if document["sha256"] != _digest({part: document[part] for part in ("certificate", "model")}):
                raise ValueError("wrong checksum")
            return _restore(_from_format_1(document["model"]) if version == 1 else document["model"])
        if not version > VERSION:
            raise ValueError
    except OSError as error:
        raise InputError(f"Cannot read the model {name}: {error.strerror}.") from error
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{name} is damaged, or is not a stabsym model. Certify again, and save the model."
        ) from error
    raise InputError(
        f"{name} has format version {version}, and this stabsym reads up to {VERSION}. Upgrade stabsym."
    )


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Migrate format 1, which had one output and did not record the columns that it left out."""
    return stored | {
        "columns": [column["name"] for column in stored["encoder"]],
        "coefficients": [[coefficient] for coefficient in stored["coefficients"]],
        "offsets": [stored["offset"]],
        "weights": [1.0],
    }


def _restore(stored: dict[str, Any]) -> Model:
    """Build a model from its stored parts, and check that they fit together, which a checksum cannot show."""
    encoder, centres = Encoder.of_stored(stored["encoder"]), _numbers(stored["centres"])
    offsets, weights = _numbers(stored["offsets"]).reshape(-1), _numbers(stored["weights"]).reshape(-1)
    low, high = _numbers([stored["low"], stored["high"]]).reshape(2).tolist()
    columns, classes = stored["columns"], stored["classes"]
    all_but_target = stored.get("all_but_target", columns)  # Files from before version 2.0 lack it.
    count, width = centres.shape
    outputs = len(classes) if len(classes) > 2 else len(weights)
    requirements = (
        _are_names(columns) and _are_names(all_but_target),
        isinstance(classes, list) and all(map(_is_plain, classes)) and len(set(classes)) == len(classes) != 1,
        (low, high, len(weights)) == (-1, 1, 1) if classes else low < high,
        len(offsets) == outputs and weights.min() >= 0 and isclose(weights.sum(), 1),
    )
    if not all(requirements):
        raise ValueError("inconsistent parts")
    return Model(
        encoder=encoder,
        columns=tuple(columns),
        all_but_target=tuple(all_but_target),
        projection=_numbers(stored["projection"]).reshape(encoder.width, width),
        centres=centres,
        coefficients=_numbers(stored["coefficients"]).reshape(count, outputs),
        offsets=offsets,
        low=low,
        high=high,
        classes=tuple(classes),
        weights=tuple(weights.tolist()),
    )


def _are_names(stored: Any) -> bool:
    return isinstance(stored, list) and all(isinstance(name, str) for name in stored)


def _numbers(stored: Any) -> Floats:
    numbers = np.array(stored, dtype=np.float64)
    if not np.isfinite(numbers).all():
        raise ValueError("not finite")
    return numbers
