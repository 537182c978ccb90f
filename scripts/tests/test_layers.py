"""The shipped package has no cycle between its parts, and needs nothing that stays behind in a checkout."""

import ast
import unittest
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "harness/python/assay"
LAYERS = ["errors", "ir", "importer", "engines", "adapters", "opt", "_native", "api", "testing"]
NOT_SHIPPED = {"recorder", "benchmark"}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


class Layers(unittest.TestCase):
    def test_each_part_imports_only_those_before_it(self):
        for index, layer in enumerate(LAYERS):
            paths = [*PACKAGE.glob(f"{layer}.py*"), *PACKAGE.glob(f"{layer}/**/*.py")]
            self.assertTrue(paths, layer)
            for path in paths:
                for name in imported(path):
                    with self.subTest(path=path, name=name):
                        self.assertNotIn(name[0], NOT_SHIPPED)
                        if name[0] == "assay":
                            self.assertIn(name[1], LAYERS[: index + 1])
