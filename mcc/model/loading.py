"""Opening a model file of any format."""

import os
from pathlib import Path

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.data.formats.files import read_bytes, refusing_damage
from mcc.model.file import Contents, contents_of, format_of, members_of
from mcc.model.fitted import TrainedModel
from mcc.model.outside_code import check_python, other_versions, require_trust, trusted_predictor
from mcc.model.refusal import as_refusal


def _with_outside_code(contents: Contents, where: str, trust: bool) -> TrainedModel:
    require_trust(where, contents.about.outside or ["unnamed objects"], trust)
    check_python(contents, where)
    made_by = listed([f"{name} {version}" for name, version in contents.about.made_by.items()])
    cure = f"It was saved with {made_by}. Install what it needs, or run `mcc fit` again"
    with as_refusal(f"The outside code of {where} failed to load", cure):
        model = TrainedModel(contents.about, trusted_predictor(contents), contents)
    if other := other_versions(contents.about):
        notice(
            f"{where} was saved with {other}, so its outside code may act otherwise here. "
            "Install that, or run `mcc fit` again."
        )
    return model


def model_from(content: bytes, where: str, trust: bool) -> TrainedModel:
    try:
        with refusing_damage(where):
            members = members_of(content, where)
            contents = None if format_of(members, where) == 1 else contents_of(members)
            if contents and not contents.stored.pickles:
                return TrainedModel(contents.about, contents.stored.predictor(), contents)
    except MemoryError:
        raise InputError(f"{where} is damaged, or too large for this machine's memory.") from None
    if contents:
        return _with_outside_code(contents, where, trust)
    from mcc.model.format1 import fitted_again  # It imports all that a study does.

    return fitted_again(members, where, trust)


def load_model(path: str | os.PathLike[str], trust: bool = False) -> TrainedModel:
    """Open a file of `mcc fit` or `model.save`, as a fitted scikit-learn classifier.

    A model with code from outside mcc runs that code, so it is refused unless you `trust` it.
    """
    file = Path(path).expanduser()
    return model_from(read_bytes(file, str(file)), str(file), trust is True)
