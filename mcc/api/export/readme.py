"""The README of an exported study."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_START = """\
# Repeating the study {name}

It ran with mcc {mcc} and Python {python}, on {processor}.

```
pip install -r requirements.txt
mcc run config.yaml --out again
```

`again/scores.csv` should then equal `scores.csv`. Another processor may round differently.

- `config.yaml` is the config, with its defaults spelt out.
- `scores.csv` and `manifest.json` are the results. `mcc stats .` and `mcc report .` read them.
- `splits/*.csv` give, for each `repeat`, the `part` that each `row` plays. Rows count from 0,
  without the header. Under label noise, `noisy_label` is what a changed row was trained as.
"""
_NAMED = """
mcc makes or fetches a set such as `builtin:iris` itself. For a program in another language,
`mcc datasets export SOURCE --out FILE.csv` writes it, with its rows in the same order.
"""


def _code(text: object) -> str:
    """Return Markdown in which a user's name stays text, in a table too."""
    text = " ".join(str(text).split()).replace("|", "\\|")
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def readme_text(
    manifest: Mapping[str, Any], code: Sequence[str], left_out: Sequence[str],
    hashes: Mapping[str, str], has_data: bool,
) -> str:  # fmt: skip
    lines = [
        _START.format(
            name=_code(manifest["name"]),
            mcc=manifest["mcc"],
            python=manifest["versions"]["python"],
            processor=manifest.get("processor", "a processor that was not recorded"),
        ).rstrip()
    ]
    if code:
        lines.append(f"- The study's own code, and what it reads: {', '.join(map(_code, code))}.")
    if left_out:
        lines.append(f"\nThe code also reads {', '.join(map(_code, left_out))}: ask the author.")
    lines += [
        "\n## Data\n",
        "| Data set | Source | Rows | Digest of the prepared table |",
        "|---|---|--:|---|",
    ]
    lines += dict.fromkeys(
        f"| {_code(each['name'])} | {_code(each['source'])} | {each['rows']} | {each['digest']} |"
        for each in manifest["datasets"]
    )
    lines.append(_NAMED)
    if hashes:
        cure = "Put each at its path from this folder, or correct the paths in `config.yaml`."
        lines.append(
            "These files are included." if has_data else f"These files are not included. {cure}"
        )
        lines += ["\n| File | SHA-256 |", "|---|---|"]
        lines += [f"| {_code(path)} | {key} |" for path, key in hashes.items()]
    return "\n".join(lines).rstrip() + "\n"
