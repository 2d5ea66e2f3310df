"""Time mcc's reader against pandas.read_csv on large files: python benchmarks/reading.py [MB]."""

import io
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from mcc import load_dataset

SOILS = ["clay", "sand", "peat", "chalky loam"]
TREES = ["oak", "elm", "ash"]


def sample_table() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(5000, 20)).round(5)).add_prefix("x")
    table = table.mask(rng.random(table.shape) < 0.01)
    table["soil"] = rng.choice(SOILS, len(table))
    table["class"] = rng.choice(TREES, len(table))
    return table


def forms(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """Return each file's head, and a block of rows to repeat."""
    declarations = [f"@attribute {name} numeric" for name in table.columns[:-2]]
    declarations += [f"@attribute soil {{{','.join(map(repr, SOILS))}}}"]
    declarations += [f"@attribute class {{{','.join(TREES)}}}"]
    quoted = table.assign(soil=table["soil"].map(repr))
    return {
        "plain.csv": (",".join(table) + "\n", rows(table)),
        "german.csv": (";".join(table) + "\r\n", rows(table, "\r\n", sep=";", decimal=",")),
        "dense.arff": (
            "\n".join(["@relation trees", *declarations, "@data\n"]),
            rows(quoted, na_rep="?"),
        ),
    }


def rows(table: pd.DataFrame, end: str = "\n", **dialect: str) -> str:
    text = io.StringIO()
    table.to_csv(text, header=False, index=False, lineterminator=end, **dialect)
    return text.getvalue()


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    times = []
    for _ in range(2):
        start = time.process_time()
        read(path)
        times.append(time.process_time() - start)
    return min(times)


def main(megabytes: float) -> None:
    files = forms(sample_table())
    copies = max(1, round(megabytes * 1e6 / len(files["plain.csv"][1])))
    with tempfile.TemporaryDirectory() as folder:
        for name, (head, block) in files.items():
            Path(folder, name).write_bytes((head + block * copies).encode())
        baseline = cpu_seconds(pd.read_csv, Path(folder, "plain.csv"))
        print(f"{'pandas.read_csv':16}{baseline:6.2f} s of CPU for {megabytes:g} MB")
        for name in files:
            seconds = cpu_seconds(load_dataset, Path(folder, name))
            print(f"{name:16}{seconds:6.2f} s  {seconds / baseline:.1f}x")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 100)
