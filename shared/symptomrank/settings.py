"""Every setting, declared once. Each is also a `SYMPTOMRANK_*` variable."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from symptomrank.errors import InputError
from symptomrank.paths import expanded

Precision = Literal["fp32", "bf16", "int8", "fp16"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SYMPTOMRANK_", env_ignore_empty=True, frozen=True, validate_by_name=True
    )

    data: Path = Path("symptomrank-data")
    questionnaire: str = "bdi-ii"
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    qdrant_shards: int = Field(1, ge=1)
    qdrant_replicas: int = Field(1, ge=1)

    model: str | None = None
    language: str | None = None
    model_folder: Path | None = None
    precision: Precision | None = None

    rerank_model: str = "BAAI/bge-large-en-v1.5"
    cross_encoder_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    tune_model: str | None = None
    ensemble_model: str | None = None
    seed: int = 0

    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    llm_url: str | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None

    api_key: SecretStr | None = None
    access: Literal["non-public", "public"] = "non-public"
    """Public text, such as the sample, is served to every account on this machine with no key."""
    published_on_loopback: bool = False
    hosted_methods: str = ""
    """The methods that send text elsewhere and that REST callers may use, separated by commas."""

    @field_validator("data", "model_folder")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and expanded(path).absolute()

    def changed(self, **values: Any) -> "Settings":
        return self.read(**dict(self) | values) if values else self

    @field_validator("language")
    @classmethod
    def _code(cls, language: str | None) -> str | None:
        if language is None:
            return None
        if not (found := re.fullmatch(r"([a-z]{2})(?:[-_]\w+)?", language.lower())):
            raise ValueError("give the language's code of two letters, such as es or de")
        return found[1]

    @classmethod
    def read(cls, **flags: Any) -> "Settings":
        """The environment, overridden by the flags that were given."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"SYMPTOMRANK_{str(problem['loc'][0]).upper()}: {problem['msg']}.") from None
