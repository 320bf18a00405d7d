"""The fine-tuned encoder in a data folder: one file for each questionnaire, replaced whole."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile


def drop_if_trained_on(data: Path, writer: str) -> bool:
    """Weights can't unlearn a writer, so a model that saw their text goes. Returns whether one did."""
    seen = [file for file in (data / "tuned").glob("*.zip") if writer in _read(file, "writers.json")]
    for file in seen:
        file.unlink()
    return bool(seen)


def _read(file: Path, name: str) -> Any:
    with ZipFile(file) as archive:
        return json.loads(archive.read(name))
