#!/usr/bin/env python3
"""Usage: scripts/corpus_origins.py [--check]

Counts, for each folder of the corpus, the cases whose expected values an engine gave and those that were worked out
from an op's definition. With --check it exits 1 if the share that docs/results.md states is over a point off.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def origins(text: str) -> Iterator[str]:
    """The origin of each function with expected values. A function's attribute overrides its module's."""
    for module in re.split(r"(?m)^// -----$", text):
        header, *functions = module.split("func.func ")
        for function in functions:
            if re.search(r"assay\.(input|expect|error)\b", function):
                named = re.findall(r"assay\.(recorded_with|derived)\b", header + function)
                if named:
                    yield named[-1]


def main(check: bool) -> str | None:
    folders: dict[str, Counter[str]] = {}
    for path in sorted((ROOT / "corpus").glob("**/*.mlir")):
        folder = path.relative_to(ROOT / "corpus").parts[0]
        folders.setdefault(folder, Counter()).update(origins(path.read_text(encoding="utf-8")))
    total = sum(folders.values(), Counter[str]())
    share = 100 * total["derived"] / total.total()
    if check:
        stated = re.search(r"About (\d+)% of the cases are derived", (ROOT / "docs/results.md").read_text("utf-8"))
        holds = stated and abs(int(stated[1]) - share) <= 1
        return None if holds else f"docs/results.md must say: About {share:.0f}% of the cases are derived"
    print(f"{'':12}{'recorded':>10}{'derived':>10}")
    for name, counts in [*folders.items(), ("all", total)]:
        if counts:
            print(f"{name:12}{counts['recorded_with']:10}{counts['derived']:10}")
    print(f"{share:.1f}% derived")
    return None


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv[1:]))
