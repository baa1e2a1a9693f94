"""What every section of a contract is built from. A docstring under a field is its text in the JSON Schema."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def as_list(value: Any) -> Any:
    """Return a list as it is, and any other value as a list of one."""
    return value if isinstance(value, list | tuple) else [value]


Severity = Literal["fail", "warn", "off"]
Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], BeforeValidator(as_list, json_schema_input_type=str | list[str])]
# YAML's numbers and booleans reach the schema as text, but an editor sees them typed.
Value = Annotated[str, BeforeValidator(lambda value: value, json_schema_input_type=str | float | bool)]
Values = Annotated[
    list[Value], BeforeValidator(as_list, json_schema_input_type=str | float | bool | list[str | float | bool])
]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True, defer_build=True
    )
