"""The config keys that every kind of experiment has."""

import json
import unicodedata
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    StrictBool,
    field_validator,
    model_validator,
)

from mcc.config.notebook import PREFIX
from mcc.config.yaml_reader import KeyPath
from mcc.data.spec import ConfigSection, Count, DatasetEntry, Filter, Name, Prepare, Splits

OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Spec(ConfigSection):
    """Something built in, or a class or function named by its dotted path."""

    kind: Name = Field(description="A name from `mcc list`, or a dotted path, which imports code.")
    params: dict[str, Any] = Field({}, description="Its settings. {kind, params} may nest.")

    @model_validator(mode="before")
    @classmethod
    def _from_bare_kind(cls, value: Any) -> Any:
        return {"kind": value} if isinstance(value, str) else value

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler(core)
        definition = handler.resolve_ref_schema(schema)
        definition["type"] = ["object", "string"]
        if "name" in cls.model_fields:
            definition.pop("required", None)
        return schema


class NamedSpec(Spec):
    """An item of a list, such as a reduction or a metric. Name and kind default to each other."""

    name: Name = Field(description="The name in results. Default: the kind.")

    @model_validator(mode="before")
    @classmethod
    def _from_bare_kind(cls, value: Any) -> Any:
        value = {"kind": value} if isinstance(value, str) else value
        if isinstance(value, dict) and (either := value.get("kind", value.get("name"))):
            is_notebooks = isinstance(either, str) and either.startswith(PREFIX)
            name = either.rpartition(".")[2] if is_notebooks else either
            return {"kind": either, "name": name} | value
        return value


def _distinct(items: list[Any]) -> list[Any]:
    seen = set()
    for name in (getattr(item, "name", item) for item in items):
        key = (
            name
            if isinstance(name, int | float)
            else json.dumps(name, sort_keys=True, default=repr)
        )
        if key in seen:
            raise ValueError(f"{name!r} is listed twice. Remove one, or give it its own name")
        seen.add(key)
    return items


Distinct = AfterValidator(_distinct)


def _swept(values: Any) -> Any:
    if not (isinstance(values, list | dict) and values):
        raise ValueError("give a list of values, or name each, as in {small: 10, large: 1000}")
    return _distinct(values) if isinstance(values, list) else {str(k): v for k, v in values.items()}


SweptValues = Annotated[list[Any] | dict[str, Any], BeforeValidator(_swept)]


class MetricEntry(NamedSpec):
    """A metric from `mcc list`, or the dotted path of a function."""

    higher_is_better: StrictBool = Field(True, description="For a metric of your own.")


class Config(ConfigSection):
    """The keys that every kind of experiment has."""

    name: Name = Field(description="Results go to results/NAME.")
    seed: Count = Field(0, description="Every random choice derives from this.")
    datasets: Annotated[list[DatasetEntry], OneOrMore] = Field(
        min_length=1, description="Paths and globs are relative to this file."
    )
    fallback: list[DatasetEntry] = Field(
        [], description="Used, as NAME-builtin, if none of the thesis's sets can be had."
    )
    filter: Filter | None = None
    prepare: Prepare = Prepare()
    splits: Splits = Splits()
    metrics: Annotated[list[MetricEntry], OneOrMore, Distinct] = Field(
        ["accuracy", "rectified_brier"],
        min_length=1,
        validate_default=True,
        description="The first is the one that tables show by default.",
    )
    sweep: dict[str, SweptValues] = Field(
        {},
        description="Dotted keys, each with a list of values, or a mapping from short names to "
        "values. Every combination is run.",
    )
    timeout: Annotated[float, Field(strict=True, gt=0, le=1e6)] | None = Field(
        None, description="Seconds after which a run, and then each method alone, is stopped."
    )

    def metric_entries(self) -> list[tuple[KeyPath, MetricEntry]]:
        """Return every metric that the config names, with its place."""
        return [(("metrics", place), entry) for place, entry in enumerate(self.metrics)]

    @field_validator("name")
    @classmethod
    def _is_a_folder_name(cls, name: str) -> str:
        if "/" in name or "\\" in name or not name.strip(". "):
            raise ValueError("it names a folder in results/, so it cannot be a path. Use --out")
        if name.casefold() == "reference":
            raise ValueError("results/reference is for published results. Choose another name")
        return unicodedata.normalize("NFC", name)  # One folder, however its accents were typed.
