"""What `mcc fit` says of its model."""

from mcc.common.prose import counted, listed
from mcc.model.fitted import TrainedModel


def summary_lines(model: TrainedModel) -> list[str]:
    recipe, dataset = model._contents.recipe, model._contents.dataset
    choice, classes = recipe.choice, list(dataset.y.cat.categories)
    swept = "".join(f", {key}={value}" for key, value in choice.sweep.items())
    lines = [
        f"Fitted {choice.method}{swept} to all {len(dataset.y):,} rows of {dataset.name}.",
        f"It predicts '{dataset.y.name}' ({len(classes)} classes) from "
        f"{counted(dataset.X.shape[1], 'column')}: {listed(list(dataset.X), 3)}.",
        f"Its {choice.metric} in the study was {choice.score:.4f}. A score by which a method "
        "was chosen is optimistic.",
    ]
    if recipe.cuts:
        cuts = listed([f"{cut:g}" for cut in recipe.cuts], 20)
        lines.append(f"Its classes, {classes[0]} to {classes[-1]}, are cut at {cuts}.")
    return lines
