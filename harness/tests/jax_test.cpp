// The files that JAX and XLA write, when they are damaged, too new or dumped pass by pass. corpus/from_jax has sound
// ones.
#include "harness/tests/workspace.h"

namespace assay {
namespace {

std::string recorded(std::string_view name) { return readFile(concat("corpus/from_jax/", name)); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

// The lines of the entry start at line 3.
std::string hloWith(std::string_view lines) { return concat("HloModule m\nENTRY %e {\n", lines, "\n}\n"); }

class Jax : public Workspace {
 protected:
  std::string printed(const std::string& program) {
    write("program", program);
    EXPECT_EQ(assay("run program"), 0) << err;
    return out;
  }

  std::string refusal(const std::string& program, int code) {
    write("program", program);
    EXPECT_EQ(assay("run program"), code) << err;
    return err;
  }
};

TEST_F(Jax, AFileThatIsCutShortIsNamed) {
  const auto cut = [&](std::string_view name) {
    const std::string whole = recorded(name);
    return refusal(whole.substr(0, whole.size() / 2), 2);
  };
  EXPECT_CONTAINS(cut("network/artifact/program.mlirbc"), "program: error: the bytecode is cut short");
  EXPECT_CONTAINS(cut("polymorphic/exported/program.exported"), "jax.export is cut short");
  EXPECT_CONTAINS(cut("network/hlo_after/program.hlo"), "the text ends ");
  const std::string dump = recorded("network/hlo_after/program.hlo");
  EXPECT_CONTAINS(refusal(dump.substr(0, dump.find("ENTRY")), 2), "ends before the ENTRY");
}

TEST_F(Jax, ANewerArtifactIsReadUnlessItHasWhatWeDoNotKnow) {
  const std::string newer = replaced(recorded("network/artifact/program.mlirbc"), "_v1.17.0", "_v1.99.0");
  write("newer", newer);
  EXPECT_EQ(assay("print newer"), 0) << err;
  EXPECT_CONTAINS(refusal(replaced(newer, "gather_v2", "gather_v3"), 3), "StableHLO 1.99.0, newer than 1.17");
  EXPECT_CONTAINS(err, "vhlo.gather_v3");
  EXPECT_CONTAINS(refusal(replaced(newer, "_v1.", "_v2."), 3), "StableHLO 2.99.0, newer than 1.17");
}

TEST_F(Jax, HloDropsNothingThatItDoesNotKnow) {
  const std::string one = "%a = f32[] constant(1)\n";
  EXPECT_CONTAINS(refusal(hloWith(one + "%b = f32[] frobnicate(%a)"), 3), "program:4:1: error: 'frobnicate'");
  EXPECT_CONTAINS(refusal(hloWith(one + "%b = f32[] negate(%a), twice=true"), 3), "the attribute 'twice'");
  EXPECT_CONTAINS(refusal(hloWith(one + "%b = f32[1]{0:T(8)} bitcast(%a)"), 3), "tiled");
  EXPECT_CONTAINS(refusal(hloWith(one + "%b = s32[] copy(%a)"), 2), "the type that is written");
  EXPECT_CONTAINS(refusal(hloWith("%a = f32[99]{0} constant({...})"), 2), "--xla_dump_large_constants=true");
  EXPECT_CONTAINS(refusal(hloWith("%a = s8[] constant(128)"), 2), "128 is no i8");
  EXPECT_CONTAINS(refusal(hloWith("%a = f32[99999999999] constant({1})"), 2), "too few elements");
}

TEST_F(Jax, ABitcastKeepsTheOrderOfMemory) {
  const std::string matrix = "%a = s32[2,3]{0,1} constant({ {1, 2, 3}, /*i0=1*/ {4, 5, 6} })\n";
  EXPECT_EQ(printed(hloWith(matrix + "%b = s32[6]{0} bitcast(%a)")), "dense<[1, 4, 2, 5, 3, 6]> : tensor<6xi32>\n");
  EXPECT_EQ(printed(hloWith("%a = s32[6] iota(), iota_dimension=0\n%b = s32[1,2,3]{1,0,2} bitcast(%a)")),
            "dense<[[[0, 2, 4], [1, 3, 5]]]> : tensor<1x2x3xi32>\n");
  EXPECT_EQ(printed(hloWith("%a = u16[1] constant({513})\n%b = u8[2] bitcast(%a)")), "dense<[1, 2]> : tensor<2xui8>\n");
  EXPECT_EQ(printed(hloWith("%a = f32[] constant(nan(0x1))\n%b = s32[] bitcast(%a)")),
            concat("dense<", 0x7F800001, "> : tensor<i32>\n"));
}

TEST_F(Jax, DiffNamesTheFirstOfXlasPassesThatChangesAResult) {
  const std::string before = recorded("layouts/hlo_before/program.hlo");
  const std::string after = recorded("layouts/hlo_after/program.hlo");
  const auto dump = [&](const std::string& last) {
    for (const char* name : {"before_optimizations", "0000.simplify.after_pipeline-start.before_algsimp"})
      write(concat("dump/module_0002.jit_f.", name, ".txt"), before);
    write("dump/module_0002.jit_f.0001.simplify.after_algsimp.before_fusion.txt", after);
    for (const char* name : {"0002.simplify.after_fusion.before_dce", "cpu_after_optimizations"})
      write(concat("dump/module_0002.jit_f.", name, ".txt"), last);
  };
  write("dump/module_0001.jit_g.before_optimizations.txt", recorded("prints/hlo_after/program.hlo"));
  write("dump/module_0001.jit_g.cpu_after_optimizations.txt", recorded("prints/hlo_after/program.hlo"));
  write("dump/module_0002.jit_f.cpu_after_optimizations-buffer-assignment.txt", "allocation 0: size 4");
  dump(after);
  EXPECT_EQ(assay("diff dump"), 0) << out << err;
  dump(replaced(after, " exponential(", " tanh("));
  EXPECT_EQ(assay("diff dump"), 1) << out << err;
  EXPECT_CONTAINS(out, "the first to break the program: pass fusion (dump/module_0002.jit_f.0002.");
  write("dump/module_0002.jit_f.0001.simplify.after_algsimp.before_fusion.txt", before);
  std::filesystem::remove(path("dump/module_0001.jit_g.before_optimizations.txt"));
  std::filesystem::remove(path("dump/module_0001.jit_g.cpu_after_optimizations.txt"));
  EXPECT_EQ(assay("diff dump"), 1) << out << err;
  EXPECT_CONTAINS(out, "the first to break the program: pass fusion");
}

TEST_F(Jax, GivenInputsPickTheModulesOfADump) {
  for (const char* stage : {"before", "cpu_after"}) {
    write(concat("dump/module_0001.jit_g.", stage, "_optimizations.txt"), recorded("layouts/hlo_before/program.hlo"));
    write(concat("dump/module_0002.jit_f.", stage, "_optimizations.txt"), recorded("prints/hlo_after/program.hlo"));
  }
  EXPECT_EQ(assay("diff dump --input 'dense<1.0> : tensor<3xf32>'"), 0) << out << err;
  EXPECT_EQ(assay("diff dump --input 'dense<1.0> : tensor<4xf32>'"), 2) << out << err;
}

TEST_F(Jax, AnErrorShowsTheLineOfPython) {
  EXPECT_CONTAINS(refusal("func.func @main() {\n  stablehlo.custom_call @mine() : () -> () "
                          "loc(\"jit(f)\"(callsite(\"f\"(\"model.py\":12:3 to :9) at \"train.py\":40:1)))\n  return\n}",
                          3),
                  "program:2:3: error: 'stablehlo.custom_call': the custom call target \"mine\" is not supported "
                  "[unsupported]\nmodel.py:12:3: note: the op comes from here\n");
  EXPECT_CONTAINS(refusal(hloWith("%a = f32[] custom-call(), custom_call_target=\"mine\", "
                                  "metadata={op_name=\"f\" source_file=\"model.py\" source_line=7}"),
                          3),
                  "model.py:7:");
}

TEST_F(Jax, AFindingAndItsReducedCaseNameTheResultAndItsLine) {
  write("f.exported", recorded("named/exported/program.exported"));
  const std::string pass = " --pass 'sed s/stablehlo.exponential/stablehlo.tanh/'";
  EXPECT_EQ(assay("diff f.exported" + pass), 1) << out << err;
  EXPECT_CONTAINS(out, "from_jax.py:");
  EXPECT_CONTAINS(out, "note: result 0, called \"result['loss']\", comes from here");
  ASSERT_EQ(assay("reduce f.exported --output small.mlir" + pass), 0) << err;
  EXPECT_CONTAINS(read("small.mlir"), " loc(\"from_jax.py\":");
  EXPECT_EQ(assay("check small.mlir"), 0) << out;

  ASSERT_EQ(assay("reduce f.exported --output small.mlir --pass 'sed s/stablehlo.add/stablehlo.maximum/'"), 0) << err;
  EXPECT_CONTAINS(read("small.mlir"), "jax.result_info = \"result['loss']\"");
}

TEST_F(Jax, APassSeesNoLocations) {
  write("f.hlo", recorded("named/hlo_before/program.hlo"));
  EXPECT_EQ(assay("diff f.hlo --pass 'tee seen.mlir'"), 0) << out << err;
  EXPECT_EQ(read("seen.mlir").find("loc("), std::string::npos);
  ASSERT_EQ(assay("print f.hlo"), 0) << err;
  EXPECT_CONTAINS(out, "loc(\"weights['bias']\")");
}

TEST_F(Jax, ACustomCallOfHloKeepsItsLayouts) {
  write("f.hlo", recorded("layouts/hlo_after/program.hlo"));
  ASSERT_EQ(assay("print f.hlo"), 0) << err;
  EXPECT_CONTAINS(out, "operand_layouts = [dense<[0, 1]> : tensor<2xindex>]");
}

}  // namespace
}  // namespace assay
