"""An installed assay, as a user meets it who has no checkout."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SCRATCH = tempfile.TemporaryDirectory(prefix="assay install ")
PREFIX = Path(SCRATCH.name) / "moved"
HOME = PREFIX / "share/assay"
ENVIRONMENT = os.environ | {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "ASSAY_OPT_IDLE_SECONDS": "1"}

SAVE_MODEL = """
import tensorflow as tf
double = tf.function(lambda x: x + x).get_concrete_function(tf.TensorSpec([2]))
open("model.pb", "wb").write(double.graph.as_graph_def().SerializeToString())
"""


def attempt(*command, cwd=SCRATCH.name):
    return subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def run(*command, cwd=SCRATCH.name):
    done = attempt(*command, cwd=cwd)
    assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stdout}"
    return done.stdout


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}


def setUpModule():
    unittest.addModuleCleanup(SCRATCH.cleanup)
    run("cmake", "--install", ROOT / "build", "--prefix", PREFIX.with_name("first"))
    PREFIX.with_name("first").rename(PREFIX)


class Installation(unittest.TestCase):
    def test_knows_its_own_folder_and_passes_its_corpus(self):
        self.assertIn(str(HOME), run("assay", "--help"))
        cases = {path for path in files_under(ROOT / "corpus") if path.parts[0] != "recorder"}
        self.assertEqual(files_under(HOME / "corpus"), cases)
        run("assay", "check", HOME / "corpus/lit", HOME / "corpus/tf/control_flow")

    def test_imports_a_model_and_runs_it_on_an_adapter_and_a_stand_in(self):
        before = files_under(PREFIX)
        run(Path(run(HOME / "scripts/engines", "tensorflow").strip()) / "bin/python", "-c", SAVE_MODEL)
        run("assay-import", "model.pb", "-o", "model.mlir")
        value = "dense<[1.0, 2.5]> : tensor<2xf32>"
        self.assertEqual(run("assay", "run", "model.mlir", "--input", value), "dense<[2.0, 5.0]> : tensor<2xf32>\n")
        run("assay", "diff", "model.mlir", "--input", value, "--backend", "tensorflow")
        run("assay", "diff", HOME / "docs/examples/model.mlir", "--pass", "assay-stablehlo-opt -canonicalize")
        self.assertEqual(files_under(PREFIX), before)

    def test_the_package_holds_the_same(self):
        run("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", Path(SCRATCH.name) / "package")
        (package,) = Path(SCRATCH.name).glob("package/assay_*.deb")
        run("dpkg-deb", "--extract", package, "unpacked")
        usr = Path(SCRATCH.name) / "unpacked/usr"
        self.assertEqual(files_under(usr), files_under(PREFIX))
        self.assertEqual(run(usr / "bin/assay", "--version"), "assay " + run("dpkg-deb", "--field", package, "Version"))
        self.assertIn(f"{usr}/share/assay", run(usr / "bin/assay", "--help"))
        run(usr / "bin/assay", "check", usr / "share/assay/corpus/lit")
        run(usr / "bin/assay-import", "--help")
        for name, operands in ("before.mlir", "%x, %y"), ("after.mlir", "%y, %x"):
            body = f"%0 = arith.addi {operands} : i32\nreturn %0 : i32"
            (Path(SCRATCH.name) / name).write_text(f"func.func @main(%x: i32, %y: i32) -> i32 {{\n{body}\n}}")
        self.assertIn("proved", run(usr / "bin/assay", "diff", "before.mlir", "after.mlir"))
        self.assertIn("Apache", (usr / "share/doc/assay/third-party/llvm-22-dev.copyright").read_text())


class Library(unittest.TestCase):
    def test_the_example_builds_with_gcc_and_passes(self):
        run(
            *("cmake", "-S", HOME / "docs/examples/embedding", "-B", "example", "-G", "Ninja"),
            *(f"-DCMAKE_PREFIX_PATH={PREFIX}", "-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"),
        )
        run("cmake", "--build", "example")
        run("ctest", "--test-dir", "example", "--output-on-failure", "--no-tests=error")

    def test_the_code_in_the_manual_compiles_and_runs(self):
        program, *parts = re.findall(r"(?ms)^```cpp\n(.*?)^```", (HOME / "docs/guide/embedding.md").read_text())
        source = Path(SCRATCH.name) / "manual.cpp"
        source.write_text(f"{program}void setUp(assay::Interpreter& interpreter) {{{''.join(parts)}}}")
        (library,) = PREFIX.glob("lib*/**/libassay.so")
        run("clang++-22", "-std=c++17", source, "-I", PREFIX / "include", library, f"-Wl,-rpath,{library.parent}")
        self.assertIn(f"// {run(source.with_name('a.out'), cwd=HOME)}", program)

    def test_the_headers_need_only_the_standard_library(self):
        included = {
            name for path in PREFIX.glob("include/**/*.h") for name in re.findall(r"#include (\S+)", path.read_text())
        }
        self.assertEqual({name for name in included if not re.fullmatch(r"<\w+>", name)}, {'"v1.h"'})

    def test_it_exports_the_api_alone(self):
        (library,) = PREFIX.glob("lib*/**/libassay.so")
        symbols = run("nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", library).splitlines()
        self.assertIn("assay::v1::compare", "".join(symbols))
        self.assertEqual([name for name in symbols if "assay::v1::" not in name], [])
        self.assertNotRegex(run("ldd", library), "LLVM|MLIR")


class Manual(unittest.TestCase):
    def test_console_examples_print_what_they_show(self):
        """In a `console` block, `$ ` starts a command, `# exits N` gives its exit code and `...` is any text."""
        commands = 0
        for page in [HOME / "README.md", *sorted(HOME.glob("docs/**/*.md"))]:
            folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
            for name in ("corpus", "docs", "scripts"):
                (folder / name).symlink_to(HOME / name)
            blocks = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text()))
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks):
                commands += 1
                with self.subTest(page=page.name, command=command):
                    done = attempt("bash", "-o", "pipefail", "-c", command, cwd=folder)
                    self.assertRegex(done.stdout, "(?s)^" + ".*".join(map(re.escape, shown.split("..."))) + r"\Z")
                    self.assertEqual(done.returncode, int(command.partition("# exits ")[2] or 0))
        self.assertGreater(commands, 5)

    def test_links_lead_somewhere(self):
        run(ROOT / "scripts/check_links.py", HOME)
