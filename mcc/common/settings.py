"""Checking the settings of a learner, a reduction or a combiner before anything is fitted."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from mcc.common.errors import InputError, suggest


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


Number = Annotated[float, BeforeValidator(_not_a_flag), Field(allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0, description="a number above 0")]
Count = Annotated[int, BeforeValidator(_not_a_flag), Field(ge=0, lt=2**31)]
PositiveCount = Annotated[Count, Field(ge=1, description="a whole number, 1 or more")]
Flag = Annotated[bool, Field(description="true or false")]


def check_names(names: Collection[str], valid: Collection[str], owner: str) -> None:
    for name in names:
        if name not in valid:
            cure = suggest(name, valid) if valid else "It takes no settings."
            raise InputError(f"{owner} has no setting {name!r}. {cure}")


class Settings(BaseModel):
    """Named settings with defaults. A field's description says, in an error, what it may be."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_default=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    @classmethod
    def checked(cls, params: Mapping[str, Any], owner: str) -> Self:
        """Return the settings, or raise an InputError that names `owner` and the cure."""
        check_names(params, cls.model_fields, owner)
        try:
            return cls(**params)
        except ValidationError as error:
            fault = error.errors()[0]
        cure = fault["msg"].removeprefix("Value error, ")
        if not fault["loc"]:
            raise InputError(f"{owner}'s settings are wrong: {cure}.")
        name = str(fault["loc"][0])
        if name not in params:
            raise InputError(f"{owner} needs the setting {name!r}. Add it.")
        if wanted := cls.model_fields[name].description:
            cure = f"Make it {wanted}"
        raise InputError(f"{owner}'s setting {name} is {repr(params[name])[:60]}. {cure}.")


def one_of(name: str, value: Any, options: Any) -> Any:
    """Return `value` if it is one of a Literal's `options`."""
    if value not in get_args(options):
        raise InputError(f"{name} cannot be {value!r}. {suggest(value, get_args(options))}")
    return value
