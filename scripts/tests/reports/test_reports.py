"""Reports of real runs, as their readers see them: a schema validator, an XML parser and a browser."""

import html
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from jsonschema import Draft202012Validator

ROOT = Path(__file__).resolve().parents[3]
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())
HOSTILE = "</script><img src=x onerror=document.title='owned'><!--&amp;]]>"
HOSTILE_FILE = "<b>&'.mlir"


def case(name, op, element, given, expected):
    tensor = f"tensor<3x{element}>"
    return f"""
func.func @{name}(%x: {tensor} {{assay.input = dense<{given}> : {tensor}}})
    -> ({tensor} {{assay.expect = dense<{expected}> : {tensor}}}) attributes {{assay.recorded_with = "jax"}} {{
  %0 = "{op}"(%x) : ({tensor}) -> {tensor}
  return %0 : {tensor}
}}"""


FILES = {
    "numbers.mlir": case("right", "tf.Neg", "f32", "1.0", "-1.0")
    + case("integers", "tf.Neg", "i32", "1", "-1")
    + case("wrong", "tf.Neg", "f32", "[1.0, 2.0, 0x7FC00000]", "-1.0")
    + case("lacking", "tf.Unheard", "f32", "1.0", "1.0"),
    HOSTILE_FILE: case(f'"{HOSTILE}"', "tf.Identity", "!tf_type.string", f'"{HOSTILE}"', '"\\01\\FF"'),
    "malformed.mlir": "func.func @f(",
    "outside.mlir": "// RUN: absent | FileCheck %s\n// CHECK dead\n",
    "baseline": "fail ./gone.mlir\nfail ./numbers.mlir::@wrong\n",
}


def dense(weights, element):
    """A layer with a hostile name, whose weights are given as a literal."""
    matrix, row = f"tensor<4x2x{element}>", "tensor<1x4xf32>"
    return f"""
func.func @main(%x: tensor<1x2xf32>) -> {row} {{
  %w = "tfl.pseudo_qconst"() {{value = {weights}}} : () -> {matrix}
  %none = "tfl.no_value"() {{value}} : () -> none
  %y = "tfl.fully_connected"(%x, %w, %none) : (tensor<1x2xf32>, {matrix}, none) -> {row} loc("{HOSTILE}")
  return %y : {row}
}}"""


PAIR = {
    "before.mlir": dense("dense<1.0> : tensor<4x2xf32>", "f32"),
    "after.mlir": dense("dense<100> : tensor<4x2xi8>", "!quant.uniform<i8:f32:0, {0.01, 0.01, 0.02, 0.01}>"),
    "case.json": '{"before": "before.mlir", "after": "after.mlir"}',
}


def closed(schema):
    """The schema, with no room for a field that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    return {key: closed(value) for key, value in schema.items()} | (
        {"additionalProperties": False} if "properties" in schema else {}
    )


class ReportTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in FILES.items():
            (self.folder / name).write_text(text)

    def write_pair(self):
        (self.folder / "pair").mkdir()
        for name, text in PAIR.items():
            (self.folder / "pair" / name).write_text(text)

    def assay(self, *arguments):
        command = [ROOT / "build/assay", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, errors="replace")
        self.assertIn(done.returncode, (0, 1), done.stderr)

    def report(self, *arguments, name="report.json"):
        self.assay(*arguments, "--report", name)
        return json.loads((self.folder / name).read_text())


class Schema(ReportTest):
    def test_describes_every_field_of_real_reports(self):
        Draft202012Validator.check_schema(SCHEMA)
        validator = Draft202012Validator(closed(SCHEMA))
        self.write_pair()
        for report in (
            self.report("check", ".", "--baseline", "baseline"),
            self.report("check", ".", "--filter", "nothing"),
            self.report("check", ".", "--shard", "1/2", name="1.json"),
            self.report("check", ".", "--shard", "2/2", name="2.json"),
            self.report("merge", "1.json", "2.json"),
            self.report("survey", "."),
            self.report("check", ROOT / "corpus/lit", ROOT / "corpus/check", ROOT / "corpus/quant"),
        ):
            validator.validate(report)

    def test_refuses_a_wrong_report(self):
        report = self.report("check", ".")
        first = report["cases"][0]
        for change in ({"schema_version": 2}, {"summary": {}}, {"cases": [first | {"status": "fine"}]}):
            self.assertFalse(Draft202012Validator(SCHEMA).is_valid(report | change), change)


class Junit(ReportTest):
    def test_parses_and_keeps_text(self):
        report = self.report("check", ".", "--junit", "junit.xml")
        suites = ElementTree.parse(self.folder / "junit.xml").getroot()
        self.assertEqual([test.get("name") for test in suites.iter("testcase")], [c["id"] for c in report["cases"]])
        self.assertEqual([suites.get(key) for key in ("tests", "failures", "errors", "skipped")], ["7", "2", "3", "0"])
        self.assertIn(HOSTILE, suites.find(".//failure").text)


class Page(ReportTest):
    def evaluate(self, script, *arguments):
        """What the body of a function returns, once the page has loaded."""
        self.assay("check", ".", "--html", "page.html", *arguments)
        page = self.folder / "page.html"
        probe = f"""<script>
            const all = selector => [...document.querySelectorAll(selector)];
            const texts = selector => all(selector).map(node => node.textContent);
            const press = text => all("button").find(button => button.textContent === text).click();
            const names = () => texts("#cases summary code").map(id => id.split("::").pop());
            onload = () => document.body.replaceChildren(JSON.stringify((() => {{ {script} }})()));
        </script>"""
        page.write_text(page.read_text().replace("</body>", probe + "</body>"))
        command = [
            os.environ.get("CHROMIUM", "chromium"),
            *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
            *("--disable-component-update", "--disable-sync", f"--user-data-dir={self.folder / '.profile'}"),
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            *("--dump-dom", page.as_uri()),
        ]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
        return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))

    def test_shows_totals_and_a_failure(self):
        totals, titles, texts, heat, matrix = self.evaluate(
            """return [texts("#controls button"), texts("details[open] h3"), texts("details[open] pre"),
                       texts("details[open] .cell title"),
                       all("#matrix tr").map(row => [...row.cells].map(cell => cell.textContent))];""",
            *("--filter", "numbers"),
        )
        self.assertEqual(totals, ["4 in all", "1 fail", "1 unsupported", "2 pass"])
        sections = dict(zip([title for title in titles if title != "Where result 0 differs"], texts, strict=True))
        self.assertIn("func.func @wrong", sections["./numbers.mlir:12"])
        self.assertIn("first at [1]: got -2.0, want -1.0", sections["Diagnostic"])
        self.assertIn("tf.Neg result 0: tensor<3xf32>", sections["Shape trace"])
        self.assertTrue(sections["Reproduce"].startswith("assay check ./numbers.mlir --filter"))
        self.assertEqual(heat, ["from 0: matches", "from 1: 1", "from 2: ∞"])
        self.assertEqual(matrix[0], ["op", "f32", "i32"])
        self.assertIn(["tf.Neg", "1/2", "1/1"], matrix)

    def test_diagnoses_a_conversion(self):
        self.write_pair()
        script = """
            const folded = texts(".fold");
            all(".fold")[0].click();
            return [document.title, texts(".card code"), texts(".cause"), all(".layer.wrong").length, folded,
                    texts(".fold"), texts(".cell title").map(title => title.endsWith("matches"))];"""
        title, names, causes, bars, folded, unfolded, heat = self.evaluate(script, "--filter", "pair")
        self.assertEqual((title, names, causes, bars), ("assay report", [HOSTILE], ["scale"], 1))
        self.assertEqual(folded, ["{4 scales, 0.01 to 0.02}"])
        self.assertEqual([float(scale) for scale in unfolded[0].strip("{}").split(",")], [0.01, 0.01, 0.02, 0.01])
        self.assertEqual(heat, [True, True, False, True])

    def test_searches_and_filters(self):
        script = """
            const seen = [];
            for (const text of ["2 pass", "4 in all", "1/2", "4 in all"]) {
              press(text);
              seen.push(names());
            }
            Object.assign(all("#search")[0], {value: "UNHEARD"}).dispatchEvent(new Event("input"));
            return [...seen, names()];"""
        everything = ["@wrong", "@lacking", "@integers", "@right"]
        self.assertEqual(
            self.evaluate(script, "--filter", "numbers"),
            [["@integers", "@right"], everything, ["@wrong", "@right"], everything, ["@lacking"]],
        )

    def test_keeps_text_as_text_and_leads_with_changes(self):
        title, foreign, ids, changes = self.evaluate(
            """return [document.title, all("img, [src], [href]").length, texts("#cases summary code"),
                       texts("#changes li")];""",
            *("--baseline", "baseline"),
        )
        self.assertEqual((title, foreign), ("assay report", 0))
        self.assertEqual(ids[0], f"{HOSTILE_FILE}::@{HOSTILE}")
        self.assertIn(f"unlisted → fail: {ids[0]}", changes)
        self.assertIn("vanished: gone.mlir", changes)
        self.assertEqual(len(changes), 5)
