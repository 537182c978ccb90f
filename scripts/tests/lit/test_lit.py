"""Seeded tests on which assay must agree with the real lit, FileCheck and mlir-opt."""

import json
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ASSAY = Path(__file__).resolve().parents[3] / "build/assay"
LLVM = Path("/usr/lib/llvm-22")
CONFIG = f"""import lit.formats
config.name = "differential"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest(execute_external=False)
config.available_features = {{"linux", "gpu"}}
config.environment["PATH"] = "{LLVM}/bin:/usr/bin:/bin"
"""

# What assay may say of a test to which lit gives each result.
STATUSES = {
    "PASS": {"pass"},
    "XFAIL": {"pass"},
    "FAIL": {"fail", "invalid"},
    "XPASS": {"fail"},
    "UNSUPPORTED": {"skipped"},
    "UNRESOLVED": {"invalid"},
}

# Each pair is two spellings of one word, of which the second needs no expanding. LINE stands for the line's number.
WORDS = [
    ("%(line)", "LINE"),
    ("%if gpu %{a%} %else %{b%}", "a"),
    ("%if !gpu %{a%} %else %{b%}", "b"),
    ("x%if tpu || {{g.*}} %{%if tpu %{a%}%else%{c%}%}", "xc"),
    ("%{outer}", "in-out"),
    ("%%s", "'%%'s"),
    ("%%{outer}", "%%{out''er}"),
    ('"a\\"b\\\\c\\d"', "'a\"b\\c\\d'"),
    ("a\\ b", "'a b'"),
    ("%basename_t", "%{s:basename}"),
    ("%S%{fs-sep}%{t:stem}", "%/s"),
    ("%{fs-src-root}%:t", "%{t:real}"),
    ("%{pathsep}", ":"),
    ("'%%0'", "%0"),
]
COMMANDS = [
    "true",
    "false",
    "not true",
    "not false",
    "not not false",
    "! false",
    "env true",
    ":",
    "false | true",
    "true | false",
    "true | not false",
    "echo a > %t && echo b >> %t && grep -q a %t",
    "echo a > %t && echo b > %t && grep -q a %t",
    "echo a > %t && cat %t > %t && grep -q a %t",
    "sh -c 'echo a' > %t 2> %t && grep -q a < %t",
    "sh -c 'echo a >&2' 2>&1 | grep -q a",
    "sh -c 'echo a >&2' | grep -q a",
    "sh -c 'echo a >&2' 2>&1 > %t | grep -q a",
    "sh -c 'echo a >&2' > %t 2>&1 && grep -q a %t",
    "sh -c 'echo a >&2' &> %t && grep -q a %t",
    "not sh -c 'kill -KILL 0$(echo $$)'",
    "mkdir -p %t.d && cd %t.d && echo a > x.in && grep -q a %t.d/*.in",
    "echo a > %t && rm -f %t %t.absent && test -e %t",
    "echo -e 'a\\nb' > %t && echo 'a b' > %t.2 && diff %t %t.2",
    "echo 'a  b' > %t && echo 'a b' > %t.2 && diff -b %t %t.2",
]
CONDITIONS = ["gpu", "tpu", "!gpu", "gpu && tpu", "tpu || gpu && linux", "!(tpu || gpu)", "{{g.*}}", "tpu, gpu", "true"]
ODDITIES = [
    "// RUN: tr\\\n// RUN:ue",
    "// RUN: true \\\n// DEFINE: %{a} = b\n// RUN: true",
    "// RUN: true \\",
    "// RUN:",
    "// RUN: mkdir -p %t.d/e && echo -n a > %t.d/e/f\n// RUN: test %{readfile:%t.d/e/f} = a",
    "// ALSO_RUN: false",
    "// END.\n// RUN: false",
    "// END. of it\n// RUN: false",
    "// DEFINE: %{inner} = again",
    "// DEFINE: %{pathsep} = x",
    "// REDEFINE: %{absent} = x",
    "// DEFINE: name = x",
    "// REDEFINE: %{inner} = a \\\n// REDEFINE: b\n// RUN: test '%{outer}' = 'a b-out'",
    "// RUN: test %(line + 2) -gt %(line+1) && test %(line-1) -lt %(line)",
    "// RUN: %if gpu %{ true",
    "// RUN: %if tpu %{ false %}",
    "// REQUIRES: gpu && \\\n// REQUIRES: tpu",
    "// REQUIRES: gpu tpu",
    "// ALLOW_RETRIES: x",
]

FLAGS = [
    "--check-prefix=A",
    "-check-prefix A",
    "--check-prefix=A,CHECK",
    "--check-prefixes=A,CHECK",
    "--check-prefixes=A,B",
    "--check-prefixes=A,B --allow-unused-prefixes",
    "--comment-prefixes=RUN,A",
    "--match-full-lines",
    "--match-full-lines=false",
    "--match-full-lines=maybe",
    "--strict-whitespace",
    "--ignore-case",
    "--enable-var-scope",
    "--allow-deprecated-dag-overlap",
    "--implicit-check-not=two",
    "--implicit-check-not three",
    "-DW=two",
    "-DW",
    "-D#N=2",
    "--dump-input=never",
    "--dump-input=sometimes",
    "--dump-input-context 2",
    "-vv",
    "---v",
    "--unheard",
]
DIRECTIVES = ["{}: one", "{}: ONE", "{}: one 1", "{}: [[W]]", "{}: two [[#N]]", "{}-NOT: two", "{}-DAG: one"]

MARKERS = ["// -----", "// ----", "// ------", "// -----0", "//-----", "// ----- // a", "// a // -----", "// CUT HERE"]
EXPECTATIONS = [
    "expected-error {{undeclared}}",
    "expected-error {{declared SSA}} ",
    "expected-error {{}}",
    "expected-error {{other}}",
    "expected-error {{undeclared}} and more",
    "expected-error {{use}} expected-error {{SSA}}",
    "expected-error {{un.eclared}}",
    "expected-error {{undeclared\\20SSA}}",
    "expected-error@+1 {{undeclared}}",
    "expected-error @-1 {{undeclared}}",
    "expected-error@below {{undeclared}}",
    "expected-error@above {{undeclared}}",
    "expected-error@unknown {{undeclared}}",
    "expected-error-re {{un{{[[:alpha:]]+}} SSA}}",
    "expected-error-re {{un{{\\w+}} SSA}}",
    "expected-error-re {{un{{(}}}}",
    "expected-error-re {{un{{d}}",
    "expected-warning {{undeclared}}",
]


def run(*words, **options):
    return subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False, **options)


def shell_test(rng):
    lines = ["// DEFINE: %{inner} = in", "// DEFINE: %{outer} = %{inner}-out"]
    for _ in range(rng.randint(1, 2)):
        if rng.random() < 0.5:
            spelled, plain = rng.choice(WORDS)
            lines.append(f"// RUN: test {spelled} = {plain.replace('LINE', str(len(lines) + 1))}")
        else:
            joint = rng.choice([" && ", " || ", " ; "])
            lines.append("// RUN: " + joint.join(rng.sample(COMMANDS, rng.randint(1, 2))))
    if rng.random() < 0.3:
        lines.append(f"// {rng.choice(['REQUIRES', 'UNSUPPORTED', 'XFAIL'])}: {rng.choice(CONDITIONS)}")
    return "\n".join(lines)


def file_check_test(rng, flag):
    flags = flag if "prefix" in flag else f"{flag} {rng.choice(['', '-DW=one', '--ignore-case'])}"
    directives = [f"// {rng.choice(DIRECTIVES[:3] if flag[:2] != '-D' else DIRECTIVES).format('CHECK')}"]
    if re.search(r"check-prefix(es)?[= ]A", flag):
        directives = [f"// {rng.choice(DIRECTIVES).format('A')}", *directives * ("CHECK" in flag)]
    return "\n".join([f"// RUN: echo -e 'one  1\\ntwo 2' | FileCheck %s {flags}", *directives])


class LitTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.rng = random.Random(22)

    def agree_with_lit(self, texts):
        (self.folder / "lit.cfg.py").write_text(CONFIG)
        files = [self.folder / f"{number}.mlir" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text + "\n")
        tools = [f"--tool={name}={name}" for name in ("true", "false", "test", "grep", "sh")]
        run(ASSAY, "check", *files, "--feature=gpu", *tools, "--report", self.folder / "assay.json")
        lit = run(LLVM / "bin/lit", "-j2", self.folder, "-o", self.folder / "lit.json")
        self.assertTrue((self.folder / "lit.json").exists(), lit.stderr)
        ours = {Path(case["file"]).name: case for case in json.loads((self.folder / "assay.json").read_text())["cases"]}
        theirs = {t["name"].split()[-1]: t["code"] for t in json.loads((self.folder / "lit.json").read_text())["tests"]}
        self.assertLessEqual({"PASS", "FAIL"}, set(theirs.values()))
        for file, text in zip(files, texts, strict=True):
            with self.subTest(text):
                self.assertIn(ours[file.name]["status"], STATUSES[theirs[file.name]], ours[file.name].get("reason"))

    def test_run_lines(self):
        head = "// DEFINE: %{inner} = in\n// DEFINE: %{outer} = %{inner}-out\n// RUN: true\n"
        fixed = [head + oddity for oddity in ODDITIES] + [f"// RUN: {command}" for command in COMMANDS]
        self.agree_with_lit(fixed + [shell_test(self.rng) for _ in range(120)])

    def test_file_check_flags(self):
        self.agree_with_lit([file_check_test(self.rng, flag) for flag in FLAGS * 4])

    def agree_with_mlir_opt(self, text, *flags):
        """Returns whether they succeed."""
        file = self.folder / "a.mlir"
        file.write_text(text)
        ours = run(ASSAY, "print", file, *flags)
        theirs = run(LLVM / "bin/mlir-opt", file, "--mlir-print-op-generic", *flags)

        def summary(result):
            return result.returncode == 0, result.stdout.count("builtin.module"), result.stderr.count("near miss")

        with self.subTest(text, flags=flags):
            self.assertEqual(summary(ours), summary(theirs), ours.stderr + theirs.stderr)
        return theirs.returncode == 0

    def test_split_input_file(self):
        for marker in MARKERS:
            for before in ("\n", " "):
                flag = "-split-input-file" + ("=// CUT HERE" if "CUT" in marker else "")
                second = self.rng.choice("fg")
                self.agree_with_mlir_opt(
                    f"func.func private @e(){before}{marker}\nfunc.func private @{second}()\n", flag
                )

    def test_verify_diagnostics(self):
        verdicts = set()
        for expectation in EXPECTATIONS:
            for place in (2, self.rng.choice([1, 3])):
                lines = ["func.func @f() -> i32 {", "", "  return %x : i32", "", "}"]
                lines[place] += " // " + expectation
                flag = "-verify-diagnostics" + self.rng.choice(["", "", "=all", "=only-expected"])
                verdicts.add(self.agree_with_mlir_opt("\n".join(lines) + "\n", flag))
        self.assertEqual(verdicts, {True, False})
