"""What `mcc fit` says of its model."""

from mcc.common.prose import counted, listed
from mcc.model.fitted import TrainedModel
from mcc.predictor.tempered import Tempered


def _what_the_file_holds(model: TrainedModel) -> list[str]:
    contents, lines = model._file_contents(), []
    if kept := sorted(contents.stored.rows_kept, key=len):
        lines.append(f"This method needs {kept[0]}, so share the file only as you would the data.")
    if contents.about.outside:
        copied = f" The file has a copy of {listed(list(contents.files))}." * bool(contents.files)
        lines.append(
            f"It runs {listed(contents.about.outside)}, with whatever that keeps of the data, "
            f"and opens only with --trust.{copied}"
        )
    return lines


def summary_lines(model: TrainedModel, expectation: list[str]) -> list[str]:
    about, schema = model._about, model._predictor.schema
    classes, columns = schema.classes, list(model.feature_names_in_)
    lines = [
        f"Fitted {about.method} to all {about.n_rows:,} rows of {about.dataset}.",
        f"It predicts '{about.target}' ({len(classes)} classes) from "
        f"{counted(len(columns), 'column')}: {listed(columns, 3)}.",
    ]
    if about.cuts:
        cuts = listed([f"{cut:g}" for cut in about.cuts], 20)
        lines.append(f"Its classes, {classes[0]} to {classes[-1]}, are cut at {cuts}.")
    lines += expectation
    if isinstance(model._predictor.model, Tempered):
        lines.append(
            "Its probabilities are calibrated on the study's held-out rows, which changes no label."
        )
    return lines + _what_the_file_holds(model)
