"""Where the default model's files are: in the user's own folder, in the cache, or still to be downloaded."""

from pathlib import Path

from symptomrank.errors import InputError, UnavailableError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"


def model_file(name: str, folder: Path | None) -> Path:
    if folder is not None:
        if not (folder / name).is_file():
            raise InputError(f"SYMPTOMRANK_MODEL_FOLDER: {folder} has no {name}.")
        return folder / name
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(REPOSITORY, name))
    except OSError as error:
        raise UnavailableError(f"{REPOSITORY} can't be downloaded. Set SYMPTOMRANK_MODEL_FOLDER.") from error
