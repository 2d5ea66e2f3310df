"""The parts of a config that choose, prepare and split data."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    StrictBool,
    model_validator,
)


def _number_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _one_as_list(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


Count = Annotated[int, Field(strict=True, ge=0)]
Positive = Annotated[int, Field(strict=True, ge=1)]
Several = Annotated[int, Field(strict=True, ge=2)]
# A column may well be called 2021, which YAML reads as a number.
Name = Annotated[str, Field(strict=True, min_length=1), BeforeValidator(_number_as_text)]
Copies = Literal["auto", "together", "apart"]


class ConfigSection(BaseModel):
    """A part of a config. It refuses unknown keys; a field's docstring goes into the schema."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Filter(ConfigSection):
    """Which data sets take part, judged as they are loaded, before preparation."""

    min_classes: Positive | None = None
    """Leave out sets with fewer classes."""
    min_rows: Positive | None = None
    """Leave out sets with fewer rows."""
    numeric_attributes: tuple[Count, Count] | None = None
    """[lowest, highest]: keep sets with this many numeric columns."""

    @model_validator(mode="after")
    def _range_is_ordered(self) -> Self:
        if self.numeric_attributes and self.numeric_attributes[0] > self.numeric_attributes[1]:
            raise ValueError("numeric_attributes is [lowest, highest]: put the smaller first")
        return self


class Prepare(ConfigSection):
    """What is done to a data set before it is split. The default keeps every row."""

    bins: Several | None = None
    """Cut a numeric target into this many classes of about equal size."""
    min_class_rows: Positive = 1
    """Delete classes with fewer rows than this."""
    impute: Literal["after-split", "before-split"] = "after-split"
    """Fill gaps with the mean or mode of the training rows, or of all rows (before-split)."""
    columns: Literal["auto", "plain"] = "auto"
    """auto makes features of dates, text and gaps. plain reads categories, and only fills gaps."""
    deduplicate: StrictBool = False
    """Delete rows whose features repeat those of an earlier row."""
    drop_constant: StrictBool = False
    """Drop columns that hold a single value."""
    shuffle_labels: StrictBool = False
    """Shuffle the labels, so that every method should score at chance."""
    max_classes: Several | None = None
    """In each repeat, keep this many classes, drawn at random."""
    max_rows: Several | None = None
    """In each repeat, sample this many rows from a larger set."""
    rows_per_class: Positive | None = None
    """For max_rows, draw this many rows of each class and the rest at random, unstratified."""
    subsample_rows: Several | None = None
    """After max_rows, take a stratified subsample of this many rows."""

    def before_sampling(self) -> Self:
        """Return only the steps that happen once, and not anew in each repeat."""
        sampling = ("max_classes", "max_rows", "rows_per_class", "subsample_rows")
        return self.model_copy(update=dict.fromkeys(sampling))


class Splits(ConfigSection):
    """How rows are divided between training and testing."""

    repeats: Positive = 10
    """The number of random splits, or of k-fold rounds."""
    test_fraction: Annotated[float, Field(strict=True, gt=0, lt=1)] = 1 / 3
    """The share of rows held out, rounded up. Not used with folds."""
    stratify: StrictBool = True
    """Keep the classes' proportions on both sides."""
    folds: Several | None = None
    """Use k-fold cross-validation with this many folds in each repeat."""
    copies: Copies = "auto"
    """Whether identical rows stay on one side. auto: yes, unless they are equal by chance."""
    label_noise: Annotated[float, Field(strict=True, ge=0, lt=1)] = 0.0
    """Give this share of the training rows another class, at random. Test rows keep theirs."""
    train_share: Annotated[float, Field(strict=True, gt=0, le=1)] = 1.0
    """Train on only this share of each split's training rows. The test rows stay the same."""


class FilePair(ConfigSection):
    """One given split: a file of training rows and a file of test rows."""

    train: Name
    test: Name


class DatasetEntry(ConfigSection):
    """One item of `datasets`. A bare string stands for its `path`, relative to the config."""

    path: Name
    """builtin:NAME, public:NAME, openml:ID, or a file, glob, folder, zip or jar."""
    name: Name | None = None
    """The name in results. Default: the file's stem."""
    target: Name | None = None
    """The column of labels. Default: the one named class, or else the last."""
    drop: Annotated[tuple[Name, ...], BeforeValidator(_one_as_list)] = ()
    """Columns to leave out, such as identifiers."""
    group: Name | None = None
    """A column, such as a patient, whose rows stay on one side of any split."""
    time: Name | None = None
    """A column of dates or numbers. Rows are tested only by models of earlier rows."""
    family: Name | None = None
    """Sets of one family, such as variants of one table, count once in tests across sets."""
    encoding: Name | None = None
    """The text file's encoding, such as cp1251. Default: detected."""
    dates: Literal["day-first", "month-first"] | None = None
    """How to read 01/02/2024. Needed only where no date of a column shows it."""
    label_case: Literal["merge", "keep"] = "merge"
    """Whether labels that differ only in letter case, such as Oak and oak, are one class."""
    test: Name | None = None
    """A file of test rows, used in place of random splits."""
    pairs: tuple[FilePair, ...] = ()
    """In place of path: a {train, test} pair of files for each repeat, such as published folds."""
    fold: Name | None = None
    """A column that gives each row's fold, used in place of random splits. It is no feature."""
    prepare: Prepare | None = None
    """Overrides the config's prepare for this set, key by key."""

    @property
    def non_features(self) -> tuple[str, ...]:
        """The columns, besides the target, that no learner may see."""
        return (*self.drop, *filter(None, [self.group, self.fold]))

    @property
    def file_pairs(self) -> tuple[FilePair, ...]:
        """The given pairs of files, whether by `pairs` or by `test`."""
        return (FilePair(train=self.path, test=self.test),) if self.test else self.pairs

    @model_validator(mode="before")
    @classmethod
    def _from_bare_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="before")
    @classmethod
    def _path_of_pairs(cls, value: Any) -> Any:
        """The first training file stands for the set. Faulty pairs get their own complaint."""
        if not isinstance(value, dict) or "path" in value or not value.get("pairs"):
            return value
        try:
            return value | {"path": FilePair.model_validate(value["pairs"][0]).train}
        except (ValueError, LookupError, TypeError):
            return value | {"path": "?"}

    @model_validator(mode="after")
    def _splits_are_given_once(self) -> Self:
        if len(given := [key for key in ("test", "pairs", "fold") if getattr(self, key)]) > 1:
            raise ValueError(f"{given[0]} and {given[1]} both give the splits. Remove one")
        if self.pairs and self.path != self.pairs[0].train:
            raise ValueError("pairs takes the place of path. Remove path")
        if len(set(self.pairs)) < len(self.pairs):
            raise ValueError("a pair of files is listed twice, and would count twice. Remove one")
        return self

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: Any, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        schema = handler(core_schema)
        definition = handler.resolve_ref_schema(schema)
        definition["type"] = ["object", "string"]
        definition["anyOf"] = [{"required": definition.pop("required")}, {"required": ["pairs"]}]
        return schema
