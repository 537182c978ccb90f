// StableHLO, MHLO and CHLO, and the `check` and `interpreter` ops of StableHLO's test suite.
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/TypeUtilities.h>

#include "interpreter/ir/syntax/form.h"

namespace assay::ir {
namespace {

using mlir::ParseResult;
using Parser = mlir::OpAsmParser;
using State = mlir::OperationState;
using Delimiter = mlir::AsmParser::Delimiter;
using Integers = llvm::SmallVector<int64_t>;

ParseResult elementwise(Parser& parser, State& op) { return Form(parser, op).operands().sharedType(); }
ParseResult functional(Parser& parser, State& op) { return Form(parser, op).operands().functionType(); }
ParseResult arrow(Parser& parser, State& op) { return Form(parser, op).operands().arrowTypes(); }
ParseResult withoutResult(Parser& parser, State& op) { return Form(parser, op).operands().sharedType(0); }

// A constant whose type is not that of its value is written `() {value = ...} : () -> type`.
ParseResult constant(Parser& parser, State& op) {
  Form form(parser, op);
  if (mlir::succeeded(parser.parseOptionalLParen())) {
    if (parser.parseRParen()) return mlir::failure();
    if (mlir::succeeded(parser.parseOptionalLess()) &&
        (parser.parseOptionalAttrDict(op.attributes) || parser.parseGreater())) {
      return mlir::failure();
    }
    return form.functionType();
  }
  mlir::ElementsAttr value;
  if (form.attributes().done() || parser.parseAttribute(value, "value", op.attributes)) return mlir::failure();
  return form.resolve({}, value.getType());
}

ParseResult compare(Parser& parser, State& op) {
  Form form(parser, op);
  return form.enumeration("", "comparison_direction", "comparison_direction", "EQ NE GE GT LE LT")
      .then([&] { return parser.parseComma(); })
      .operands()
      .optional()
      .enumeration("", "compare_type", "comparison_type", "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED")
      .functionType();
}

ParseResult complex(Parser& parser, State& op) {
  return Form(parser, op).operands().abbreviatedType("a tensor of complex numbers", [&](mlir::TypeRange types) {
    const auto result = types.size() == 1 ? mlir::dyn_cast<mlir::TensorType>(types[0]) : nullptr;
    const auto element = result ? mlir::dyn_cast<mlir::ComplexType>(result.getElementType()) : nullptr;
    if (!element) return mlir::FunctionType();
    const mlir::Type part = result.cloneWith(std::nullopt, element.getElementType());
    return parser.getBuilder().getFunctionType({part, part}, types);
  });
}

ParseResult select(Parser& parser, State& op) {
  return Form(parser, op).operands().abbreviatedType("two types or a function type", [&](mlir::TypeRange types) {
    if (types.size() != 2) return mlir::FunctionType();
    return parser.getBuilder().getFunctionType({types[0], types[1], types[1]}, types[1]);
  });
}

ParseResult tuple(Parser& parser, State& op) {
  return Form(parser, op).operands().abbreviatedType("a tuple type", [&](mlir::TypeRange types) {
    const auto result = types.size() == 1 ? mlir::dyn_cast<mlir::TupleType>(types[0]) : nullptr;
    return result ? parser.getBuilder().getFunctionType(result.getTypes(), types) : mlir::FunctionType();
  });
}

ParseResult getTupleElement(Parser& parser, State& op) {
  Form form(parser, op);
  mlir::IntegerAttr index;
  if (form.readOperand() || parser.parseLSquare() ||
      parser.parseAttribute(index, parser.getBuilder().getI32Type(), "index", op.attributes) || parser.parseRSquare()) {
    return mlir::failure();
  }
  return form.functionType();
}

ParseResult optimizationBarrier(Parser& parser, State& op) {
  Form form(parser, op);
  if (form.attributes().done()) return mlir::failure();
  if (mlir::succeeded(parser.parseOptionalLParen())) return parser.parseRParen();
  return form.operands().abbreviatedType(
      "a list of types", [&](mlir::TypeRange types) { return parser.getBuilder().getFunctionType(types, types); });
}

ParseResult customCall(Parser& parser, State& op) {
  mlir::StringAttr target;
  if (parser.parseSymbolName(target, "call_target_name", op.attributes)) return mlir::failure();
  return Form(parser, op).enclosedOperands().functionType();
}

ParseResult composite(Parser& parser, State& op) {
  std::string name;
  if (parser.parseString(&name)) return mlir::failure();
  op.addAttribute("name", parser.getBuilder().getStringAttr(name));
  const auto region = [&] { return parser.parseRegion(*op.addRegion()); };
  return Form(parser, op)
      .operands()
      .then([&] { return parser.parseCommaSeparatedList(Delimiter::OptionalParen, region); })
      .functionType();
}

ParseResult reducePrecision(Parser& parser, State& op) {
  const auto format = [&]() -> ParseResult {
    const llvm::SMLoc start = parser.getCurrentLocation();
    llvm::StringRef word;
    if (parser.parseKeyword(&word)) return mlir::failure();
    int32_t exponent = 0;
    int32_t mantissa = 0;
    if (!word.consume_front("e") || word.consumeInteger(10, exponent) || !word.consume_front("m") ||
        word.getAsInteger(10, mantissa)) {
      return parser.emitError(start, "needs the bits of exponent and mantissa, as in e8m23");
    }
    op.addAttribute("exponent_bits", parser.getBuilder().getI32IntegerAttr(exponent));
    op.addAttribute("mantissa_bits", parser.getBuilder().getI32IntegerAttr(mantissa));
    return mlir::success();
  };
  return Form(parser, op).operands().clause("format", format).sharedType();
}

// `%x [start:limit:stride, ...]`
ParseResult slice(Parser& parser, State& op) {
  Form form(parser, op);
  Integers starts;
  Integers limits;
  Integers strides;
  const auto range = [&]() -> ParseResult {
    if (parser.parseInteger(starts.emplace_back()) || parser.parseColon() ||
        parser.parseInteger(limits.emplace_back())) {
      return mlir::failure();
    }
    strides.push_back(1);
    return parser.parseOptionalColon() ? ParseResult(mlir::success()) : parser.parseInteger(strides.back());
  };
  if (form.readOperand() || parser.parseCommaSeparatedList(Delimiter::Square, range)) return mlir::failure();
  op.addAttribute("start_indices", form.listAttribute(starts));
  op.addAttribute("limit_indices", form.listAttribute(limits));
  op.addAttribute("strides", form.listAttribute(strides));
  return form.functionType();
}

// `(%x, k = 2, largest = false)`
ParseResult topK(Parser& parser, State& op) {
  if (parser.parseLParen()) return mlir::failure();
  Form form(parser, op);
  form.operands().integer("k", "k").optional().boolean("largest", "largest");
  return form.then([&] { return parser.parseRParen(); }).arrowTypes();
}

ParseResult precisions(Form& form, Parser& parser, State& op) {
  llvm::SmallVector<mlir::Attribute> values;
  const auto one = [&] { return form.readEnumeration(values.emplace_back(), "precision", "DEFAULT HIGH HIGHEST"); };
  if (parser.parseCommaSeparatedList(Delimiter::Square, one)) return mlir::failure();
  op.addAttribute("precision_config", parser.getBuilder().getArrayAttr(values));
  return mlir::success();
}

ParseResult dot(Parser& parser, State& op) {
  Form form(parser, op);
  return form.operands().optional().clause("precision", [&] { return precisions(form, parser, op); }).functionType();
}

// `<name = value, ...>`, or the attribute in full.
ParseResult dotAlgorithm(const Form& form, Parser& parser, State& op) {
  mlir::Attribute value;
  if (parser.parseOptionalLess()) return parser.parseAttribute(value, "algorithm", op.attributes);
  llvm::SmallVector<std::string> fields;
  const auto field = [&]() -> ParseResult {
    llvm::StringRef name;
    if (parser.parseKeyword(&name) || parser.parseEqual() || parser.parseAttribute(value)) return mlir::failure();
    llvm::raw_string_ostream text(fields.emplace_back((name + " = ").str()));
    value.print(text, /*elideType=*/true);
    return mlir::success();
  };
  if (parser.parseCommaSeparatedList(field) || parser.parseGreater()) return mlir::failure();
  op.addAttribute("algorithm", form.dialectAttribute("dot_algorithm<" + llvm::join(fields, ", ") + ">"));
  return mlir::success();
}

ParseResult dotGeneral(Parser& parser, State& op) {
  Form form(parser, op);
  llvm::SmallVector<std::string> fields;
  const auto side = [&](const llvm::Twine& name) {
    Integers axes;
    const ParseResult result = form.readIntegers(axes);
    if (axes.empty()) return result;
    fields.push_back((name + "_dimensions = [" + llvm::join(llvm::map_range(axes, llvm::itostr), ", ") + "]").str());
    return result;
  };
  const auto sides = [&](llvm::StringRef role) {
    return mlir::failure(side("lhs_" + role) || parser.parseKeyword("x") || side("rhs_" + role));
  };
  form.operands().optional().clause("batching_dims", [&] { return sides("batching"); });
  form.clause("contracting_dims", [&] { return sides("contracting"); });
  op.addAttribute("dot_dimension_numbers", form.dialectAttribute("dot<" + llvm::join(fields, ", ") + ">"));
  form.optional().clause("precision", [&] { return precisions(form, parser, op); });
  return form.optional().clause("algorithm", [&] { return dotAlgorithm(form, parser, op); }).functionType();
}

// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`. The kernel checks the labels, as it must for the generic form.
ParseResult convolutionLayout(const Form& form, Parser& parser, State& op) {
  std::string body = "conv<";
  const auto labels = [&](llvm::StringRef after) {
    llvm::SmallVector<std::string> words;
    const ParseResult result = parser.parseCommaSeparatedList(Delimiter::Square, [&] {
      llvm::StringRef word = "?";
      int64_t spatial = 0;
      const bool isNumber = parser.parseOptionalQuestion() && parser.parseOptionalKeyword(&word);
      if (isNumber && parser.parseInteger(spatial)) return mlir::failure();
      words.push_back(isNumber ? llvm::itostr(spatial) : word.str());
      return mlir::success();
    });
    body += ("[" + llvm::join(words, ", ") + "]" + after).str();
    return result;
  };
  if (labels("x") || parser.parseKeyword("x") || labels("->") || parser.parseArrow() || labels(">")) {
    return mlir::failure();
  }
  op.addAttribute("dimension_numbers", form.dialectAttribute(body));
  return mlir::success();
}

ParseResult windowEntry(Form& form, Parser& parser, State& op) {
  mlir::Builder& builder = parser.getBuilder();
  const llvm::SMLoc start = parser.getCurrentLocation();
  llvm::StringRef word;
  if (parser.parseKeyword(&word) || parser.parseEqual()) return mlir::failure();
  Integers values;
  if (word == "pad") {
    const auto edges = [&] {
      return mlir::failure(parser.parseLSquare() || parser.parseInteger(values.emplace_back()) || parser.parseComma() ||
                           parser.parseInteger(values.emplace_back()) || parser.parseRSquare());
    };
    if (parser.parseCommaSeparatedList(Delimiter::Square, edges)) return mlir::failure();
    const auto type = mlir::RankedTensorType::get({std::ssize(values) / 2, 2}, builder.getI64Type());
    op.addAttribute("padding", mlir::DenseElementsAttr::get(type, llvm::ArrayRef(values)));
    return mlir::success();
  }
  if (form.readIntegers(values)) return mlir::failure();
  if (word == "reverse") {
    const llvm::SmallVector<bool> flags(values.begin(), values.end());
    const auto type = mlir::RankedTensorType::get({std::ssize(flags)}, builder.getI1Type());
    op.addAttribute("window_reversal", op.name.getDialectNamespace() == "mhlo"
                                           ? mlir::Attribute(mlir::DenseElementsAttr::get(type, llvm::ArrayRef(flags)))
                                           : builder.getDenseBoolArrayAttr(flags));
  } else if (word == "stride") {
    op.addAttribute("window_strides", form.listAttribute(values));
  } else if (word == "lhs_dilate" || word == "rhs_dilate") {
    op.addAttribute((word.take_front(3) + "_dilation").str(), form.listAttribute(values));
  } else {
    return parser.emitError(start, "needs one of: stride pad lhs_dilate rhs_dilate reverse");
  }
  return mlir::success();
}

ParseResult convolution(Parser& parser, State& op) {
  Form form(parser, op);
  const auto entry = [&] { return windowEntry(form, parser, op); };
  return form.enclosedOperands()
      .clause("dim_numbers", [&] { return convolutionLayout(form, parser, op); })
      .clause("window", [&] { return parser.parseCommaSeparatedList(Delimiter::Braces, entry); })
      .functionType();
}

// The body that `applies stablehlo.add` stands for.
void buildReducer(State& op, llvm::StringRef combiner) {
  const auto scalar = mlir::RankedTensorType::get({}, mlir::getElementTypeOrSelf(op.operands[0]));
  mlir::Block& body = op.addRegion()->emplaceBlock();
  body.addArguments({scalar, scalar}, {op.location, op.location});
  body.push_back(mlir::Operation::create(State(op.location, combiner, body.getArguments(), scalar)));
  const std::string terminator = (op.name.getDialectNamespace() + ".return").str();
  body.push_back(mlir::Operation::create(State(op.location, terminator, body.back().getResults(), {})));
}

// `reducer(%a: type, %b: type) (...) {...}`: a pair for each input. The block takes all the firsts, then the seconds.
ParseResult reducer(Parser& parser, State& op) {
  llvm::SmallVector<Parser::Argument> firsts;
  llvm::SmallVector<Parser::Argument> seconds;
  if (parser.parseKeyword("reducer")) return mlir::failure();
  while (mlir::succeeded(parser.parseOptionalLParen())) {
    if (parser.parseArgument(firsts.emplace_back(), /*allowType=*/true) || parser.parseComma() ||
        parser.parseArgument(seconds.emplace_back(), /*allowType=*/true) || parser.parseRParen()) {
      return mlir::failure();
    }
  }
  firsts.append(seconds);
  return parser.parseRegion(*op.addRegion(), firsts);
}

// `(%x init: %i), (...) applies op across dimensions = [...] : type`, or without `applies` and with a reducer.
ParseResult reduce(Parser& parser, State& op) {
  Form form(parser, op);
  llvm::SmallVector<Form::Operand> initials;
  while (mlir::succeeded(parser.parseOptionalLParen())) {
    if (form.readOperand() || parser.parseKeyword("init") || parser.parseColon() ||
        parser.parseOperand(initials.emplace_back()) || parser.parseRParen()) {
      return mlir::failure();
    }
    (void)parser.parseOptionalComma();
  }
  form.addOperands(initials);

  llvm::StringRef combiner;
  if (mlir::succeeded(parser.parseOptionalKeyword("applies"))) {
    if (parser.parseKeyword(&combiner)) return mlir::failure();
    const auto [dialect, name] = combiner.split('.');
    if (initials.size() != 1 || dialect != op.name.getDialectNamespace() ||
        !llvm::is_contained(llvm::split("add and maximum minimum multiply or xor", ' '), name)) {
      return parser.emitError(parser.getNameLoc(), "can apply only a commutative op of its own dialect, to one input");
    }
  }
  if (parser.parseKeyword("across") || form.integers("dimensions", "dimensions").functionType()) return mlir::failure();
  if (combiner.empty()) return reducer(parser, op);
  buildReducer(op, combiner);
  return mlir::success();
}

// `(%argument = %operand, ...) : types attributes {...} cond {...} do {...}`
ParseResult whileLoop(Parser& parser, State& op) {
  llvm::SmallVector<Parser::Argument> arguments;
  llvm::SmallVector<Form::Operand> operands;
  if (parser.parseAssignmentList(arguments, operands) || parser.parseOptionalColonTypeList(op.types) ||
      parser.resolveOperands(operands, op.types, parser.getNameLoc(), op.operands)) {
    return mlir::failure();
  }
  for (auto [argument, type] : llvm::zip(arguments, op.types)) argument.type = type;
  return mlir::failure(parser.parseOptionalAttrDictWithKeyword(op.attributes) || parser.parseKeyword("cond") ||
                       parser.parseRegion(*op.addRegion(), arguments) || parser.parseKeyword("do") ||
                       parser.parseRegion(*op.addRegion(), arguments));
}

// `(%inputs) inits (%carries) dimension = 0 attributes {...} {...} : type`
ParseResult scan(Parser& parser, State& op) {
  Form form(parser, op);
  const auto inputs = static_cast<int32_t>(form.enclosedOperands().operandCount());
  form.then([&] { return parser.parseKeyword("inits"); }).enclosedOperands().integer("dimension", "dimension");
  form.then([&] { return parser.parseOptionalAttrDictWithKeyword(op.attributes); });
  if (form.then([&] { return parser.parseRegion(*op.addRegion()); }).functionType()) return mlir::failure();
  const auto carries = static_cast<int32_t>(form.operandCount()) - inputs;
  const auto outputs = static_cast<int32_t>(op.types.size()) - carries;
  op.attributes.set("operandSegmentSizes", parser.getBuilder().getDenseI32ArrayAttr({inputs, carries}));
  op.attributes.set("resultSegmentSizes", parser.getBuilder().getDenseI32ArrayAttr({outputs, carries}));
  return mlir::success();
}

// `%x, dense<...> : type`
ParseResult expectConstant(Parser& parser, State& op) {
  Form form(parser, op);
  mlir::ElementsAttr value;
  form.operands().clause("", [&] { return parser.parseAttribute(value, "value", op.attributes); });
  if (form.optional().value("tolerance", "tolerance", parser.getBuilder().getF64Type()).attributes().done()) {
    return mlir::failure();
  }
  return form.resolve(value.getType(), {});
}

ParseResult expectAlmostEqual(Parser& parser, State& op) {
  const mlir::Type real = parser.getBuilder().getF64Type();
  return Form(parser, op).operands().optional().value("tolerance", "tolerance", real).sharedType(0);
}

// IREE has checks of the same names, with their operands in parentheses.
template <OpParser Own>
ParseResult orIreeCheck(Parser& parser, State& op) {
  return parser.parseOptionalLParen() ? Own(parser, op) : parseIreeCheck(parser, op);
}

ParseResult expectClose(Parser& parser, State& op) {
  const mlir::Type count = parser.getBuilder().getIntegerType(64, /*isSigned=*/false);
  Form form(parser, op);
  form.operands().optional().value("max_ulp_difference", "max_ulp_difference", count);
  form.optional().value("min_ulp_difference", "min_ulp_difference", count);
  return form.abbreviatedType("a list of types",
                              [&](mlir::TypeRange types) { return parser.getBuilder().getFunctionType(types, {}); });
}

// Gives one syntax to each of the space-separated `names` in a dialect.
struct Dialect {
  void add(llvm::StringRef names, OpParser parser) const {
    for (const llvm::StringRef name : llvm::split(names, ' ')) table[(prefix + name).str()] = parser;
  }

  SyntaxTable& table;
  llvm::StringRef prefix;
};

void addShared(const Dialect& hlo) {
  hlo.add(
      "abs add after_all and atan2 cbrt ceil clamp convert cosine count_leading_zeros create_token divide exponential "
      "exponential_minus_one floor imag is_finite log log_plus_one logistic maximum minimum multiply negate not or "
      "partition_id popcnt power real remainder replica_id round_nearest_afz round_nearest_even rsqrt shift_left "
      "shift_right_arithmetic shift_right_logical sign sine sqrt subtract tan tanh uniform_dequantize uniform_quantize "
      "xor",
      elementwise);
  hlo.add("bitcast_convert dynamic_pad dynamic_reshape dynamic_update_slice real_dynamic_slice reshape", functional);
  hlo.add("compare", compare);
  hlo.add("complex", complex);
  hlo.add("composite", composite);
  hlo.add("constant", constant);
  hlo.add("convolution", convolution);
  hlo.add("custom_call", customCall);
  hlo.add("get_tuple_element", getTupleElement);
  hlo.add("optimization_barrier", optimizationBarrier);
  hlo.add("reduce", reduce);
  hlo.add("reduce_precision", reducePrecision);
  hlo.add("return", parseTerminator);
  hlo.add("select", select);
  hlo.add("tuple", tuple);
  hlo.add("while", whileLoop);
}

void addStablehlo(const Dialect& hlo) {
  addShared(hlo);
  hlo.add("broadcast", [](Parser& parser, State& op) {
    return Form(parser, op).operands().integers("sizes", "broadcast_sizes").functionType();
  });
  hlo.add("broadcast_in_dim dynamic_broadcast_in_dim", [](Parser& parser, State& op) {
    return Form(parser, op).operands().integers("dims", "broadcast_dimensions").functionType();
  });
  hlo.add("cholesky", [](Parser& parser, State& op) {
    return Form(parser, op).operands().optional().boolean("lower", "lower").sharedType();
  });
  hlo.add("concatenate get_dimension_size set_dimension_size", [](Parser& parser, State& op) {
    return Form(parser, op).operands().integer("dim", "dimension").functionType();
  });
  hlo.add("dot", dot);
  hlo.add("dot_general", dotGeneral);
  hlo.add("dynamic_iota iota", [](Parser& parser, State& op) {
    return Form(parser, op).operands().integer("dim", "iota_dimension").sharedType();
  });
  hlo.add("dynamic_slice", [](Parser& parser, State& op) {
    return Form(parser, op).operands().integers("sizes", "slice_sizes").functionType();
  });
  hlo.add("einsum unary_einsum", [](Parser& parser, State& op) {
    return Form(parser, op).operands().string("config", "einsum_config").functionType();
  });
  hlo.add("fft", [](Parser& parser, State& op) {
    Form form(parser, op);
    form.operands().enumeration("type", "fft_type", "fft_type", "FFT IFFT RFFT IRFFT");
    return form.integers("length", "fft_length").functionType();
  });
  hlo.add("pad", [](Parser& parser, State& op) {
    Form form(parser, op);
    form.operands().integers("low", "edge_padding_low").integers("high", "edge_padding_high");
    return form.integers("interior", "interior_padding").functionType();
  });
  hlo.add("reverse", [](Parser& parser, State& op) {
    return Form(parser, op).operands().integers("dims", "dimensions").sharedType();
  });
  hlo.add("rng", [](Parser& parser, State& op) {
    Form form(parser, op);
    form.operands().enumeration("distribution", "rng_distribution", "rng_distribution", "UNIFORM NORMAL");
    return form.functionType();
  });
  hlo.add("rng_bit_generator", [](Parser& parser, State& op) {
    Form form(parser, op);
    form.operands().enumeration("algorithm", "rng_algorithm", "rng_algorithm", "DEFAULT THREE_FRY PHILOX");
    return form.functionType();
  });
  hlo.add("slice", slice);
  hlo.add("transpose", [](Parser& parser, State& op) {
    return Form(parser, op).operands().integers("dims", "permutation").functionType();
  });
}

void addMhlo(const Dialect& mhlo) {
  addShared(mhlo);
  mhlo.add("acos acosh asin asinh atanh copy cosh erf mulhi sinh", elementwise);
  mhlo.add("add_dependency bitcast", functional);
  mhlo.add("minimum_broadcast_shapes", arrow);
  mhlo.add("scan", scan);
  mhlo.add("topk", topK);
  mhlo.add("trace",
           [](Parser& parser, State& op) { return Form(parser, op).operands().string("", "tag").sharedType(0); });
  mhlo.add("xla.rng_get_and_update_state", [](Parser& parser, State& op) {
    const mlir::Type word = parser.getBuilder().getIntegerType(64, /*isSigned=*/false);
    return Form(parser, op).attributes().resolve({}, mlir::RankedTensorType::get({2}, word));
  });
}

void addChlo(const Dialect& chlo) {
  chlo.add(
      "_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv erfc is_inf "
      "is_neg_inf is_pos_inf lgamma mulhi next_after polygamma sinh square tan zeta",
      arrow);
  Dialect{chlo.table, "chlo.broadcast_"}.add(
      "add and atan2 compare complex divide maximum minimum multiply next_after or polygamma power remainder select "
      "shift_left shift_right_arithmetic shift_right_logical subtract xor zeta",
      functional);
  chlo.add("constant", constant);
  chlo.add("scan", scan);
  chlo.add("top_k", topK);
}

void addTestOps(const Dialect& check, const Dialect& interpreter) {
  check.add("expect_almost_eq", orIreeCheck<expectAlmostEqual>);
  check.add("expect_almost_eq_const expect_eq_const", orIreeCheck<expectConstant>);
  check.add("expect_close", expectClose);
  check.add("expect_eq", orIreeCheck<withoutResult>);
  check.add("expect_serialized_eq", [](Parser& parser, State& op) {
    const mlir::Type count = parser.getBuilder().getIntegerType(32, /*isSigned=*/false);
    Form form(parser, op);
    return form.operands().string("probe_id", "probe_id").optional().value("iter", "iteration", count).sharedType(0);
  });
  interpreter.add("print", withoutResult);
  interpreter.add("probe", [](Parser& parser, State& op) {
    return Form(parser, op).operands().string("probe_id", "probe_id").sharedType();
  });
}

}  // namespace

void addHloSyntax(SyntaxTable& table) {
  addStablehlo({table, "stablehlo."});
  addMhlo({table, "mhlo."});
  addChlo({table, "chlo."});
  addTestOps({table, "check."}, {table, "interpreter."});
}

}  // namespace assay::ir
