// What each of HLO's opcodes is in StableHLO.
#include <llvm/ADT/StringExtras.h>
#include <mlir/AsmParser/AsmParser.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/constants.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/lists.h"
#include "interpreter/read/hlo/builder.h"
#include "interpreter/read/records.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/convert.h"

namespace assay::ir::hlo {
namespace {

using Text = llvm::StringRef;

int64_t integerIn(Text text) {
  int64_t number = 0;
  verify(!text.getAsInteger(10, number), "expected an integer, got ", quoted(text));
  return number;
}

// What `{a, b}` lists.
std::vector<Text> itemsIn(Text list) {
  std::vector<Text> items;
  Scanner scanner(list);
  scanner.expect("{");
  scanner.list("}", [&] { items.push_back(scanner.value()); });
  return items;
}

// The letters are those of a row's attributes.
mlir::Attribute valueOf(Translation& op, char kind, Text name, Text text) {
  switch (kind) {
    case 'l':
      return op.getDenseI64ArrayAttr(Scanner(text).integers());
    case 'i':
      return op.getI64IntegerAttr(integerIn(text));
    case 'w':
      return op.getIntegerAttr(op.getI32Type(), llvm::APInt(64, integerIn(text)).truncSSat(32));
    case 'b':
      verify(text == "true" || text == "false", name, " must be true or false");
      return op.getBoolAttr(text == "true");
    case 'f': {
      double number = 0;
      verify(!text.getAsDouble(number), name, " must be a number");
      return op.getF32FloatAttr(static_cast<float>(number));
    }
    case 'a': {
      const Ints axes = Scanner(text).integers();
      verify(axes.size() == 1, "needs one dimension, got ", axes);
      return op.getI64IntegerAttr(axes[0]);
    }
    default:
      text.consume_front("rng_");
      verify(llvm::all_of(text, [](char c) { return llvm::isAlpha(c) || c == '_'; }), name, " must be a word");
      return enumeration(op.getContext(),
                         name == "compare_type"  ? "comparison_type"
                         : name == "transpose_a" ? "transpose"
                                                 : name,
                         text.upper());
  }
}

// Each entry is `kind:name`, with `=ours` after it if StableHLO's name differs. The kinds are a list, an integer, one
// of 32 bits (w), a boolean, a float, a list of one axis, an enum's case and a region.
void copyAttributes(Translation& op, Text entries) {
  for (const Text entry : llvm::split(entries, ' ')) {
    if (entry.empty()) continue;
    const auto [name, renamed] = entry.drop_front(2).split('=');
    const Text ours = renamed.empty() ? name : renamed;
    if (entry[0] == 'r') {
      op.addRegion(op.text(name));
    } else if (const Text text = op.find(name); !text.empty()) {
      op.properties.set(ours, valueOf(op, entry[0], ours, text));
    }
  }
}

void gatherRecord(Translation& op, Text name, const Record& record) {
  op.properties.set(name, takeRecord(op.properties, record, op.getContext()));
}

void setDefault(Translation& op, Text name, mlir::Attribute value) {
  if (!op.properties.get(name)) op.properties.set(name, value);
}

// From `1_2x3_4`: for each axis, `count` numbers, of which the last may be left out as 0.
std::vector<Ints> columnsIn(Text text, size_t count) {
  std::vector<Ints> columns(count);
  for (Text axis : llvm::split(text, 'x')) {
    if (text.empty()) break;
    for (Ints& column : columns) {
      const auto [number, rest] = axis.split('_');
      column.push_back(axis.empty() && count == 3 && &column == &columns.back() ? 0 : integerIn(number));
      axis = rest;
    }
    verify(axis.empty(), "cannot read ", quoted(text));
  }
  return columns;
}

// `{size=3x3 stride=2x2 pad=1_1x1_1}`. `names` are the op's own for size, stride, lhs_dilate and rhs_dilate.
void window(Translation& op, const std::array<Text, 4>& names) {
  static constexpr std::array<Text, 4> kFields{"size", "stride", "lhs_dilate", "rhs_dilate"};
  if (!names[0].empty()) op.properties.set(names[0], op.getDenseI64ArrayAttr({}));
  Scanner scanner(op.find("window").substr(1));
  while (!scanner.atEnd() && !scanner.take("}")) {
    const auto [field, text] = scanner.value().split('=');
    const size_t position = std::ranges::find(kFields, field) - kFields.begin();
    if (field == "pad") {
      const std::vector<Ints> edges = columnsIn(text, 2);
      Ints pairs;
      for (const auto [low, high] : llvm::zip(edges[0], edges[1])) pairs.insert(pairs.end(), {low, high});
      const auto type = mlir::RankedTensorType::get({std::ssize(edges[0]), 2}, op.getI64Type());
      op.properties.set("padding", mlir::DenseElementsAttr::get(type, llvm::ArrayRef(pairs)));
    } else if (field == "rhs_reversal") {
      const Ints flags = columnsIn(text, 1)[0];
      op.properties.set("window_reversal",
                        op.getDenseBoolArrayAttr(llvm::SmallVector<bool>(flags.begin(), flags.end())));
    } else if (position == kFields.size()) {
      unsupported("a window's ", quoted(field), " is not supported");
    } else if (!names[position].empty()) {
      op.properties.set(names[position], op.getDenseI64ArrayAttr(columnsIn(text, 1)[0]));
    }
  }
}

void pooling(Translation& op) {
  window(op, {"window_dimensions", "window_strides", "base_dilations", "window_dilations"});
}

void precisions(Translation& op) {
  const Text list = op.find("operand_precision");
  if (list.empty()) return;
  llvm::SmallVector<mlir::Attribute> cases;
  for (const Text name : itemsIn(list)) cases.push_back(valueOf(op, 'e', "precision", name));
  op.properties.set("precision_config", op.getArrayAttr(cases));
}

// `dim_labels=b01f_01io->b01f`. The size of the window is the kernel's.
void convolution(Translation& op) {
  window(op, {"", "window_strides", "lhs_dilation", "rhs_dilation"});
  precisions(op);
  const auto [operands, output] = op.text("dim_labels").split("->");
  const auto [input, kernel] = operands.split('_');
  const auto axes = [&](Text part, Text labels, Text letters, const std::array<Text, 2>& roles) {
    const auto place = [&](char label) {
      verify(labels.contains(label), "the labels ", labels, " lack ", std::string(1, label));
      return static_cast<int64_t>(labels.find(label));
    };
    for (const int i : {0, 1})
      op.properties.set(concat(part, "_", roles[i], "_dimension"), op.getI64IntegerAttr(place(letters[i])));
    Ints spatial;
    while (spatial.size() + 2 < labels.size()) spatial.push_back(place(static_cast<char>('0' + spatial.size())));
    op.properties.set(concat(part, "_spatial_dimensions"), op.getDenseI64ArrayAttr(spatial));
  };
  axes("input", input, "bf", {"batch", "feature"});
  axes("kernel", kernel, "io", {"input_feature", "output_feature"});
  axes("output", output, "bf", {"batch", "feature"});
  gatherRecord(op, "dimension_numbers", kConvolutionAxes);
  for (const Text count : {"feature_group_count", "batch_group_count"}) setDefault(op, count, op.getI64IntegerAttr(1));
}

// `algorithm=dot_bf16_bf16_f32_x3`
void dot(Translation& op) {
  precisions(op);
  gatherRecord(op, "dot_dimension_numbers", kDotAxes);
  const Text algorithm = op.find("algorithm");
  if (algorithm.empty() || algorithm == "unset") return;
  const llvm::SmallVector<Text> words(llvm::split(algorithm, '_'));
  const auto refuse = [&] { unsupported("the algorithm ", algorithm, " is not supported"); };
  if (words.size() != 4 && (words.size() != 5 || !words[4].starts_with("x"))) refuse();
  for (const auto [name, type] : llvm::zip(std::array{"lhs_precision_type", "rhs_precision_type", "accumulation_type"},
                                           llvm::drop_begin(words))) {
    if (!llvm::is_contained({"f16", "bf16", "tf32", "f32", "f64"}, type)) refuse();
    op.properties.set(name, mlir::TypeAttr::get(mlir::parseType(type, op.getContext())));
  }
  for (const Text count : {"lhs_component_count", "rhs_component_count"})
    op.properties.set(count, op.getI64IntegerAttr(1));
  op.properties.set("num_primitive_operations",
                    op.getI64IntegerAttr(words.size() == 5 ? integerIn(words[4].drop_front()) : 1));
  op.properties.set("allow_imprecise_accumulation", op.getBoolAttr(false));
  gatherRecord(op, "algorithm", kDotAlgorithm);
}

void setLists(Translation& op, const std::array<Text, 3>& names, const std::vector<Ints>& lists) {
  for (const auto [name, list] : llvm::zip(names, lists)) op.properties.set(name, op.getDenseI64ArrayAttr(list));
}

void pad(Translation& op) {
  setLists(op, {"edge_padding_low", "edge_padding_high", "interior_padding"}, columnsIn(op.find("padding"), 3));
}

// `slice={[0:4:2], [1:3]}`
void slice(Translation& op) {
  std::vector<Ints> lists(3);
  for (const Text range : itemsIn(op.text("slice"))) {
    Scanner scanner(range);
    scanner.expect("[");
    lists[0].push_back(scanner.integer());
    scanner.expect(":");
    lists[1].push_back(scanner.integer());
    lists[2].push_back(scanner.take(":") ? scanner.integer() : 1);
    scanner.expect("]");
  }
  setLists(op, {"start_indices", "limit_indices", "strides"}, lists);
}

void triangularSolve(Translation& op) {
  for (const Text flag : {"left_side", "lower", "unit_diagonal"}) setDefault(op, flag, op.getBoolAttr(false));
  setDefault(op, "transpose_a", enumeration(op.getContext(), "transpose", "NO_TRANSPOSE"));
}

// An opcode that is one op with the same operands.
struct Row {
  Text opcode;
  Text op;
  Text attributes;
  void (*complete)(Translation&) = nullptr;
};

// These have their names in StableHLO, with _ for -, and no attributes.
constexpr Text kAlike =
    "abs add after-all and atan2 bitcast-convert cbrt ceil clamp complex convert cosine count-leading-zeros divide "
    "dynamic-update-slice exponential exponential-minus-one floor imag is-finite log log-plus-one logistic maximum "
    "minimum multiply negate not or partition-id popcnt power real remainder replica-id reshape round-nearest-afz "
    "round-nearest-even rsqrt select shift-left shift-right-arithmetic shift-right-logical sign sine sqrt subtract tan "
    "tanh xor";
constexpr Text kAlikeInChlo = "acos acosh asin asinh atanh cosh erf mulhi sinh";

constexpr auto kRows = std::to_array<Row>({
    {"batch-norm-grad", "batch_norm_grad", "f:epsilon i:feature_index"},
    {"batch-norm-inference", "batch_norm_inference", "f:epsilon i:feature_index"},
    {"batch-norm-training", "batch_norm_training", "f:epsilon i:feature_index"},
    {"broadcast", "broadcast_in_dim", "l:dimensions=broadcast_dimensions"},
    {"cholesky", "cholesky", "b:lower"},
    {"compare", "compare", "e:direction=comparison_direction e:type=compare_type"},
    {"concatenate", "concatenate", "a:dimensions=dimension"},
    {"convolution", "convolution", "i:feature_group_count i:batch_group_count", convolution},
    {"dot", "dot_general",
     "l:lhs_batch_dims=lhs_batching_dimensions l:rhs_batch_dims=rhs_batching_dimensions "
     "l:lhs_contracting_dims=lhs_contracting_dimensions l:rhs_contracting_dims=rhs_contracting_dimensions",
     dot},
    {"dynamic-slice", "dynamic_slice", "l:dynamic_slice_sizes=slice_sizes"},
    {"fft", "fft", "e:fft_type l:fft_length"},
    {"gather", "gather",
     "l:offset_dims l:collapsed_slice_dims l:operand_batching_dims l:start_indices_batching_dims l:start_index_map "
     "i:index_vector_dim l:slice_sizes b:indices_are_sorted",
     [](Translation& op) { gatherRecord(op, "dimension_numbers", kGatherAxes); }},
    {"get-dimension-size", "get_dimension_size", "a:dimensions=dimension"},
    {"iota", "iota", "i:iota_dimension"},
    {"map", "map", "l:dimensions r:to_apply"},
    {"opt-barrier", "optimization_barrier", ""},
    {"pad", "pad", "", pad},
    {"reduce", "reduce", "l:dimensions r:to_apply"},
    {"reduce-precision", "reduce_precision", "w:exponent_bits w:mantissa_bits"},
    {"reduce-window", "reduce_window", "r:to_apply", pooling},
    {"reverse", "reverse", "l:dimensions"},
    {"rng-bit-generator", "rng_bit_generator", "e:algorithm=rng_algorithm"},
    {"scatter", "scatter",
     "l:update_window_dims l:inserted_window_dims l:input_batching_dims l:scatter_indices_batching_dims "
     "l:scatter_dims_to_operand_dims i:index_vector_dim b:indices_are_sorted b:unique_indices r:to_apply",
     [](Translation& op) { gatherRecord(op, "scatter_dimension_numbers", kScatterAxes); }},
    {"select-and-scatter", "select_and_scatter", "r:select r:scatter", pooling},
    {"slice", "slice", "", slice},
    {"sort", "sort", "a:dimensions=dimension b:is_stable r:to_apply"},
    {"transpose", "transpose", "l:dimensions=permutation"},
    {"triangular-solve", "triangular_solve", "b:left_side b:lower b:unit_diagonal e:transpose_a", triangularSolve},
    {"while", "while", "r:condition r:body"},
});

const Array& onlyArray(const Arrays& type) {
  verify(type.leaves.size() == 1 && type.leaves[0].element != dtype::token,
         "takes and gives arrays, not tuples or tokens");
  return type.leaves[0];
}

mlir::Value constant(Translation& op, const Tensor& value) {
  const mlir::DenseElementsAttr elements = buildElements(value, op.getContext());
  return op.step("stablehlo.constant", {}, elements.getType(), {{"value", elements}});
}

Values constants(Translation& op) {
  Values values;
  for (const Tensor& value : parseConstant(op.instruction().literal, op.instruction().type))
    values.push_back(constant(op, value));
  return values;
}

// The same memory under another shape and layout. Nowhere else does a layout change a value.
Values bitcast(Translation& op) {
  const Array& from = onlyArray(op.operandType(0));
  const Array& to = onlyArray(op.instruction().type);
  if (!from.isPlain || !to.isPlain) unsupported("tiled and packed layouts are not supported");
  mlir::Value value = op.operand(0)[0];
  const auto change = [&](Text name, ElementType element, const Shape& shape) {
    if (const mlir::Type type = op.typeOf(element, shape); type != value.getType()) value = op.step(name, value, type);
  };
  const auto transpose = [&](const Ints& order, ElementType element, const Shape& shape) {
    if (std::ranges::is_sorted(order)) return;
    value = op.step("stablehlo.transpose", value, op.typeOf(element, shape),
                    {{"permutation", op.getDenseI64ArrayAttr(order)}});
  };
  transpose(from.slowestFirst, from.element, math::pick(from.shape, from.slowestFirst));
  if (from.element != to.element) {
    const int narrower = std::min(from.element.bits(), to.element.bits());
    if (narrower < 8 || from.element.is(kComplex) != to.element.is(kComplex))
      unsupported("cannot read ", from.element, " as ", to.element);
    const int64_t words = std::min(elementCount(from.shape), elementCount(to.shape));
    const auto grouped = [&](ElementType part, ElementType other) {
      return part.bits() < other.bits() ? Shape{words, other.bits() / part.bits()} : Shape{words};
    };
    change("stablehlo.reshape", from.element, grouped(from.element, to.element));
    change("stablehlo.bitcast_convert", to.element, grouped(to.element, from.element));
  }
  change("stablehlo.reshape", to.element, math::pick(to.shape, to.slowestFirst));
  Ints back(to.shape.size());
  for (const auto [place, axis] : llvm::enumerate(to.slowestFirst)) back[axis] = static_cast<int64_t>(place);
  transpose(back, to.element, to.shape);
  return {value};
}

Values member(Translation& op) {
  const std::vector<size_t>& ends = op.operandType(0).memberEnds;
  const auto index = static_cast<size_t>(integerIn(op.text("index")));
  verify(index < ends.size(), "the operand has no member ", op.text("index"));
  return Values(op.operand(0).take_front(ends[index]).drop_front(index == 0 ? 0 : ends[index - 1]));
}

Values call(Translation& op, Text computation) {
  op.properties.set("callee", op.callee(computation));
  return op.finish("func.call", op.operands());
}

// Each branch has an operand of its own.
Values conditional(Translation& op) {
  const Text listed = op.find("branch_computations");
  const std::vector<Text> branches =
      listed.empty() ? std::vector{op.text("true_computation"), op.text("false_computation")} : itemsIn(listed);
  for (const auto [position, branch] : llvm::enumerate(branches)) op.addRegion(branch, op.operand(position + 1));
  return op.finish(onlyArray(op.operandType(0)).element == dtype::i1 ? "stablehlo.if" : "stablehlo.case",
                   op.operand(0));
}

Values topK(Translation& op) {
  copyAttributes(op, "i:k b:largest");
  if (op.properties.get("largest") == op.getBoolAttr(false)) return op.finish("mhlo.topk", op.operands());
  op.properties.erase("largest");
  return op.finish("chlo.top_k", op.operands());
}

Values rng(Translation& op) {
  copyAttributes(op, "e:distribution=rng_distribution");
  Values operands = op.operands();
  operands.push_back(constant(op, fromVector(dtype::i64, onlyArray(op.instruction().type).shape)));
  return op.finish("stablehlo.rng", operands);
}

// The options of a typed call are a dictionary in MLIR's own syntax.
mlir::Attribute typedOptions(Translation& op, const std::string& text) {
  screenText({"", text});
  const mlir::Attribute options = mlir::parseAttribute(text.empty() ? "{}" : text, op.getContext());
  if (!mlir::isa_and_present<mlir::DictionaryAttr>(options))
    unsupported("options that are not a dictionary are not supported");
  return options;
}

// They change no value, but a backend that is given the program calls the target with them.
mlir::Attribute layoutsOf(Translation& op, llvm::ArrayRef<Array> arrays) {
  return op.getArrayAttr(llvm::map_to_vector(arrays, [&](const Array& array) -> mlir::Attribute {
    return op.getIndexTensorAttr(Ints(array.slowestFirst.rbegin(), array.slowestFirst.rend()));
  }));
}

Values customCall(Translation& op) {
  const std::string target = unquoted(op.text("custom_call_target"));
  const Text constraints = op.find("operand_layout_constraints");
  op.find("schedule");
  // The CPU backend makes it of a sort and a slice, and only when the comparator is the usual one.
  if (target == "TopK" && op.resultTypes().size() == 2 && !op.instruction().type.leaves[0].shape.empty()) {
    op.find("called_computations");
    op.find("to_apply");
    op.properties.set("k", op.getI64IntegerAttr(op.instruction().type.leaves[0].shape.back()));
    return op.finish("chlo.top_k", op.operands());
  }
  op.properties.set("call_target_name", op.getStringAttr(target));
  if (!constraints.empty()) {
    std::vector<Array> operands;
    Scanner scanner(constraints);
    scanner.expect("{");
    scanner.list("}", [&] { llvm::append_range(operands, parseType(scanner).leaves); });
    op.properties.set("operand_layouts", layoutsOf(op, operands));
    op.properties.set("result_layouts", layoutsOf(op, op.instruction().type.leaves));
  }
  copyAttributes(op, "b:custom_call_has_side_effect=has_side_effect");
  const std::string options = unquoted(op.find("backend_config"));
  if (op.find("api_version") == "API_VERSION_TYPED_FFI") {
    op.properties.set("api_version", op.getI32IntegerAttr(4));
    op.properties.set("backend_config", typedOptions(op, options));
  } else {
    op.properties.set("backend_config", op.getStringAttr(options));
  }
  if (const Text called = op.find("called_computations"); !called.empty()) {
    llvm::SmallVector<mlir::Attribute> symbols;
    for (const Text name : itemsIn(called)) symbols.push_back(op.callee(name));
    op.properties.set("called_computations", op.getArrayAttr(symbols));
  }
  return op.finish("stablehlo.custom_call", op.operands());
}

// An opcode that needs more, or nothing.
constexpr auto kOthers = std::to_array<std::pair<Text, Values (*)(Translation&)>>({
    {"add-dependency", [](Translation& op) { return Values(op.operand(0)); }},
    {"bitcast", bitcast},
    {"call",
     [](Translation& op) {
       op.find("is_composite");
       return call(op, op.text("to_apply"));
     }},
    {"conditional", conditional},
    {"constant", constants},
    {"copy", [](Translation& op) { return op.operands(); }},
    {"custom-call", customCall},
    {"fusion",
     [](Translation& op) {
       op.find("kind");
       return call(op, op.text("calls"));
     }},
    {"get-tuple-element", member},
    {"rng", rng},
    {"topk", topK},
    {"tuple", [](Translation& op) { return op.operands(); }},
});

}  // namespace

Values translate(Translation& translation) {
  static const auto kNames = [] {
    llvm::StringMap<std::string> names;
    for (const Text opcode : llvm::split(kAlike, ' '))
      names[opcode] = "stablehlo." + llvm::join(llvm::to_vector(llvm::split(opcode, '-')), "_");
    for (const Text opcode : llvm::split(kAlikeInChlo, ' ')) names[opcode] = concat("chlo.", opcode);
    return names;
  }();
  const Text opcode = translation.instruction().opcode;
  if (const auto found = kNames.find(opcode); found != kNames.end())
    return translation.finish(found->second, translation.operands());
  if (const auto* row = std::ranges::find(kRows, opcode, &Row::opcode); row != kRows.end()) {
    copyAttributes(translation, row->attributes);
    if (row->complete != nullptr) row->complete(translation);
    return translation.finish(concat("stablehlo.", row->op), translation.operands());
  }
  for (const auto& [name, other] : kOthers) {
    if (name == opcode) return other(translation);
  }
  throwError(ErrorKind::unsupported, Cause::unknownOp, {"this opcode of HLO is not supported"});
}

}  // namespace assay::ir::hlo
