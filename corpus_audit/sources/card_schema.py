"""The parts of a data set card's front matter that say which files hold what, as the Hub documents them."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from corpus_audit.contract.sections import as_list

DEFAULT = "default"
_LIST_TYPES = ("list", "sequence", "large_list")
Texts = Annotated[list[str], BeforeValidator(as_list)]


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class SplitFiles(_Entry):
    split: str
    path: Texts


class SplitSize(_Entry):
    name: str
    num_examples: int | None = None


class Described(_Entry):
    features: list[dict[str, Any]] | None = None

    def class_names(self) -> dict[str, list[str]]:
        """Return the names of each column of class ids, or of lists of them."""
        found = {str(feature["name"]): _names_of_classes(feature) for feature in self.features or []}
        return {column: names for column, names in found.items() if names}


class ConfigEntry(Described):
    """An entry under `configs`. Its further keys are arguments of `load_dataset`."""

    config_name: str
    default: bool | None = None
    data_dir: str | None = None
    data_files: Annotated[list[SplitFiles | str], BeforeValidator(lambda files: as_list(files or []))] = []
    column_names: list[str] | None = Field(default=None, validation_alias=AliasChoices("column_names", "names"))
    delimiter: str | None = Field(default=None, validation_alias=AliasChoices("delimiter", "sep"))
    header: int | str | None = None
    encoding: str | None = None
    field: str | None = None

    def patterns(self) -> dict[str, list[str]]:
        """Return each split's file patterns. Those with no split are train."""
        patterns: dict[str, list[str]] = {}
        for entry in self.data_files:
            split, paths = ("train", [entry]) if isinstance(entry, str) else (entry.split, entry.path)
            patterns.setdefault(split, []).extend(paths)
        return patterns

    def options(self) -> dict[str, str | list[str]]:
        """Return the settings for reading the files, under the contract's keys."""
        # With a number under `header` the files have a header, which is read and not taken for a row.
        names = None if isinstance(self.header, int) else self.column_names
        delimiter = self.delimiter and self.delimiter.replace("\\t", "\t")
        options = {"header": names, "delimiter": delimiter, "encoding": self.encoding, "field": self.field}
        return {key: value for key, value in options.items() if value}


def _none_if_malformed(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


class InfoEntry(Described):
    """An entry under `dataset_info`."""

    config_name: str = DEFAULT
    splits: Annotated[list[SplitSize] | None, WrapValidator(_none_if_malformed)] = None
    """`load_dataset` passes over a list that is malformed, and loads the files all the same."""


class FrontMatter(_Entry):
    configs: Annotated[list[ConfigEntry], BeforeValidator(lambda configs: configs or [])] = []
    dataset_info: Annotated[list[InfoEntry], BeforeValidator(lambda infos: as_list(infos or []))] = []


def _names_of_classes(feature: Mapping[str, Any]) -> list[str] | None:
    inner = next((feature[key] for key in (*_LIST_TYPES, "dtype") if key in feature), feature)
    if isinstance(inner, Mapping) and "dtype" in inner:
        inner = inner["dtype"]
    if not (isinstance(inner, Mapping) and "class_label" in inner):
        return None
    names = inner["class_label"].get("names") or []
    if isinstance(names, Mapping):
        by_id = {int(class_id): name for class_id, name in names.items()}
        if sorted(by_id) != list(range(len(by_id))):
            raise ValueError(f"the class ids of '{feature['name']}' do not run from 0 with no gap")
        names = [by_id[class_id] for class_id in range(len(by_id))]
    return [str(name) for name in names]
