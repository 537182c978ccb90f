"""Collects the cases of `assay check` as pytest's items. See docs/guide/python.md."""

import functools
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import assay

if TYPE_CHECKING:
    from assay.api import Verdict

# The files that may show a case folder to be one. The first that a folder has stands for it.
_SIGNS = re.compile(r"case.*\.json.*|program\.\w+", re.IGNORECASE)
# So that a filter fits on a command line.
_MOST_IN_FILTER = 200


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "flags of `assay check`, such as '--backend xla'"
    parser.getgroup("assay").addoption("--assay-flags", default="", metavar="FLAGS", help=about)
    parser.addini("assay_flags", about, type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "assay: a case of `assay check`")


def _flags(config: pytest.Config) -> list[str]:
    return [*config.getini("assay_flags"), *shlex.split(config.getoption("--assay-flags"))]


@functools.lru_cache(maxsize=64)
def _sign_of(folder: Path) -> str | None:
    return min(filter(_SIGNS.fullmatch, os.listdir(folder)), default=None)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    sign = _sign_of(file_path.parent)
    if file_path.name == sign:
        return Cases.from_parent(parent, path=file_path, root=file_path.parent)
    if file_path.suffix.lower() in (".mlir", ".mlirbc") and (sign is None or parent.session.isinitpath(file_path)):
        return Cases.from_parent(parent, path=file_path, root=file_path)
    return None


class Cases(pytest.File):
    """Those of a file or a case folder. The selected ones run together, since that starts a backend only once."""

    def __init__(self, *, root: Path, **rest: Any) -> None:
        super().__init__(**rest)
        self.root = root

    def _check(self, *flags: str) -> "list[Verdict]":
        return assay.check(self.root, flags=[*_flags(self.config), "--jobs=1", *flags]).cases

    def collect(self) -> Iterator[pytest.Item]:
        for case in self._check("--list"):
            yield Case.from_parent(self, name=self.name_of(case))

    def name_of(self, case: "Verdict") -> str:
        """An id starts at the working folder, which a test may change."""
        path, separator, inner = case.id.partition("::")
        return inner if separator and self.root.is_file() else Path(path).name + separator + inner

    @functools.cached_property
    def verdicts(self) -> "dict[str, Verdict]":
        names = [item.name for item in self.session.items if item.parent is self]
        chosen = [f"--filter=({'|'.join(map(re.escape, names))})$"] if len(names) <= _MOST_IN_FILTER else []
        return {self.name_of(case): case for case in self._check(*chosen)}


class Case(pytest.Item):
    parent: Cases

    def __init__(self, **rest: Any) -> None:
        super().__init__(**rest)
        self.add_marker("assay")

    def runtest(self) -> None:
        verdict = self.parent.verdicts[self.name]
        if verdict.is_red:
            pytest.fail(f"{verdict.status}: {verdict.reason}\n{verdict.detail}".rstrip(), pytrace=False)
        if verdict.status != "pass":
            pytest.skip(verdict.reason)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
