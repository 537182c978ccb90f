#include "harness/fuzz/generate.h"
#include "harness/tests/workspace.h"

namespace assay {
namespace {

// A step that the oracle always turns down would go unnoticed otherwise. One that makes ill-formed IR raises an error.
void expectOps(const char* dialect, std::initializer_list<const char*> ops) {
  std::string text;
  for (uint64_t seed = 0; seed < 400; ++seed) text += fuzz::generateProgram(fuzz::dialectNamed(dialect), seed, true);
  for (const std::string_view op : ops)
    EXPECT_NE(
        text.find(op.find('.') != std::string::npos ? concat("\"", op, "\"") : concat("\"", dialect, ".", op, "\"")),
        std::string::npos)
        << op;
}

TEST(FuzzDialects, Arith) {
  expectOps("arith", {"shli", "mulsi_extended", "bitcast", "select", "remf", "math.ceil", "math.ctpop", "index.cmp"});
}

TEST(FuzzDialects, Scf) {
  expectOps("scf", {"for", "while", "if", "index_switch", "execute_region", "parallel", "forall", "func.call",
                    "memref.alloca"});
}

TEST(FuzzDialects, Affine) {
  expectOps("affine",
            {"for", "if", "parallel", "apply", "min", "linearize_index", "delinearize_index", "memref.alloc"});
}

TEST(FuzzDialects, Linalg) {
  expectOps("linalg",
            {"generic", "index", "matmul", "reduce", "transpose", "broadcast", "fill", "pack", "unpack", "add",
             "tensor.pad", "tensor.insert_slice", "tensor.collapse_shape", "tensor.expand_shape", "tensor.concat"});
}

TEST(FuzzDialects, Vector) {
  expectOps("vector", {"insert", "shape_cast", "extract_strided_slice", "insert_strided_slice", "shuffle", "bitcast",
                       "from_elements", "mask", "multi_reduction", "scan", "outerproduct", "contract", "transfer_read",
                       "transfer_write", "gather", "store"});
}

TEST(FuzzDialects, Tosa) {
  expectOps("tosa", {"mul", "select", "clamp", "cast", "rescale", "table", "argmax", "transpose", "pad", "tile",
                     "gather", "matmul", "conv2d", "depthwise_conv2d", "transpose_conv2d", "avg_pool2d", "resize"});
}

TEST(FuzzDialects, Tfl) {
  expectOps("tfl", {"add", "cast", "conv_2d", "depthwise_conv_2d", "transpose_conv", "fully_connected", "batch_matmul",
                    "max_pool_2d", "resize_bilinear", "mean", "cumsum", "mirror_pad", "strided_slice", "gather", "pack",
                    "dequantize", "pseudo_qconst"});
}

}  // namespace
}  // namespace assay
