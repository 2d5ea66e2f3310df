"""Online backpropagation (Rumelhart, Hinton & Williams 1986) for 16 networks at once.

Each network has one lane of every vector, and all see the same rows in the same order. A layer is
flat float32, laid out as (units, 1 + inputs, lanes) with the bias first. A layer's inputs are
(1 + inputs, lanes), starting with the constant 1. No lane affects another.
"""

from typing import Any

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, kernel, kernel_with
from mcc.learners.lanes import WIDTH, aligned_empty, load, maximum, minimum, splat, store

SATURATION = 15.0
"""Units stop short of 0 and 1, or their momentum would fade into slow denormal numbers."""


@kernel_with(**INLINED)
def _sigmoid(x: Any) -> Any:
    """Good to five digits: exp(-x) is a short series for exp(-x / 32), squared five times."""
    small = maximum(minimum(x, splat(SATURATION)), splat(-SATURATION)) * splat(-1 / 32)
    power = splat(1 / 720) + small * splat(1 / 5040)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        power = splat(coefficient) + small * power
    for _ in range(5):
        power = power * power
    return splat(1.0) / (splat(1.0) + power)


@kernel_with(**INLINED)
def _activate(layer: Floats, inputs: Floats, outputs: Floats) -> None:
    """Fill `outputs` after its leading constant. There is an even number of units."""
    size = len(inputs)
    for unit in range(0, len(outputs) // WIDTH - 1, 2):
        # Two sums at a time, so that one need not wait for the other's additions.
        first, second = splat(0.0), splat(0.0)
        for at in range(0, size, WIDTH):
            first = first + load(layer, unit * size + at) * load(inputs, at)
            second = second + load(layer, (unit + 1) * size + at) * load(inputs, at)
        store(outputs, (unit + 1) * WIDTH, first)
        store(outputs, (unit + 2) * WIDTH, second)
    for at in range(WIDTH, len(outputs), WIDTH):
        store(outputs, at, _sigmoid(load(outputs, at)))


@kernel_with(**INLINED)
def _descend(layer: Floats, changes: Floats, inputs: Floats, steps: Floats, momentum: Any) -> None:
    """Move each weight by its unit's step times its input, plus a part of its last change."""
    size = len(inputs)
    for unit in range(len(steps) // WIDTH):
        step = load(steps, unit * WIDTH)
        for at in range(0, size, WIDTH):
            place = unit * size + at
            change = step * load(inputs, at) + momentum * load(changes, place)
            store(changes, place, change)
            store(layer, place, load(layer, place) + change)


@kernel_with(**INLINED)
def _propagate_back(layer: Floats, steps: Floats, hidden: Floats, hidden_steps: Floats) -> None:
    for at in range(WIDTH, len(hidden), WIDTH):
        blame = splat(0.0)
        for unit in range(len(steps) // WIDTH):
            blame = blame + load(steps, unit * WIDTH) * load(layer, unit * len(hidden) + at)
        activation = load(hidden, at)
        store(hidden_steps, at - WIDTH, blame * activation * (splat(1.0) - activation))


@kernel_with(**ALLOCATING)
def _ones(n_vectors: int) -> Floats:
    vectors = aligned_empty(n_vectors * WIDTH)
    for at in range(0, len(vectors), WIDTH):
        store(vectors, at, splat(1.0))
    return vectors


@kernel
def train_epochs(
    numbers: Floats,
    labels: Ints,
    row_weights: Floats,
    n_classes: int,
    rates: Floats,
    momenta: Floats,
    present: Floats,
    layers: tuple[Floats, Floats],
    changes: tuple[Floats, Floats],
) -> None:
    """Lower the squared error, in place, with one pass over the rows for each vector of `rates`.

    `present` is (hidden units, lanes), with 0 for the units that a smaller network lacks.
    """
    n_hidden = len(present) // WIDTH
    n_outputs = n_classes + n_classes % 2
    inputs, hidden, outputs = _ones(numbers.shape[1] + 1), _ones(n_hidden + 1), _ones(n_outputs + 1)
    hidden_steps, output_steps = _ones(n_hidden), _ones(n_classes)
    (first, second), (first_changes, second_changes) = layers, changes
    momentum = load(momenta, 0)
    for epoch in range(0, len(rates), WIDTH):
        for row in range(len(labels)):
            for column in range(numbers.shape[1]):
                store(inputs, (column + 1) * WIDTH, splat(numbers[row, column]))
            _activate(first, inputs, hidden)
            for at in range(0, len(present), WIDTH):
                store(hidden, at + WIDTH, load(hidden, at + WIDTH) * load(present, at))
            _activate(second, hidden, outputs)
            rate = load(rates, epoch) * splat(row_weights[row])
            for label in range(n_classes):
                output = load(outputs, (label + 1) * WIDTH)
                error = splat(1.0 if label == labels[row] else 0.0) - output
                store(output_steps, label * WIDTH, rate * error * output * (splat(1.0) - output))
            _propagate_back(second, output_steps, hidden, hidden_steps)
            _descend(second, second_changes, hidden, output_steps, momentum)
            _descend(first, first_changes, inputs, hidden_steps, momentum)
