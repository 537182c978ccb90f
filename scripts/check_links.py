#!/usr/bin/env python3
"""Usage: scripts/check_links.py [ROOT]

Lists each relative link of the manual that leads to no file or no heading, and each page that no other links to.
ROOT is a checkout or an installation's share/assay. Exits 1 if it lists any.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

_FENCED = r"(?ms:^ *```.*?^ *```)"


def _without(pattern: str, page: Path) -> str:
    """The page's text, with every line where it was."""
    return re.sub(pattern, lambda code: "\n" * code[0].count("\n"), page.read_text(encoding="utf-8"))


def _anchors(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", _without(_FENCED, page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def faults(root: Path) -> Iterator[str]:
    manual = sorted(root.glob("docs/**/*.md"))
    reached = set()
    for page in [root / "README.md", *root.glob("CHANGELOG.md"), *manual]:
        for number, line in enumerate(_without(rf"{_FENCED}|`[^`\n]*`", page).splitlines(), 1):
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", line):
                path = (page.parent / target).resolve() if target else page
                if path != page:
                    reached.add(path)
                if not path.exists():
                    yield f"{page}:{number}: error: there is no {target}"
                elif anchor and anchor not in _anchors(path):
                    yield f"{page}:{number}: error: {path.name} has no heading #{anchor}"
    yield from (f"{page}: error: no page links to this one" for page in manual if page not in reached)


if __name__ == "__main__":
    home = Path(sys.argv[1]).resolve() if sys.argv[1:] else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(faults(home)) or None)
