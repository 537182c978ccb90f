// tf ops that a tfr.func defines, and calls: of such a definition, or of the tf op that a tfr.func only declares.
#include <llvm/ADT/StringExtras.h>

#include "interpreter/exec/registry.h"
#include "interpreter/ir/composite.h"
#include "interpreter/ops/tfr/raw_ops.h"
#include "interpreter/ops/tfr/values.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

using tfr::membersOf;

// The values of attributes, by name.
using Attributes = std::map<std::string, Tensor>;
using Elements = std::vector<std::optional<ElementType>>;

// An argument or a result of a tfr.func.
struct Parameter {
  enum class Kind : uint8_t { tensor, list, attribute };

  explicit Parameter(const Type& type) : type(&type) {
    const auto [stem, rest] = llvm::StringRef(type.text).split('<');
    kind = stem == "!tfr.tensor" ? Kind::tensor : stem == "!tfr.tensor_list" ? Kind::list : Kind::attribute;
    if (kind == Kind::attribute || rest.empty()) return;
    for (const llvm::StringRef key : llvm::split(rest, ',')) keys.push_back(key.trim(" []>").str());
  }

  const Type* type;
  Kind kind;
  // The attributes that hold its type: <T>, <N, T> for a list of one type, or <T> for a list of several.
  std::vector<std::string> keys;
  // Of an attribute.
  std::string name;
  Tensor fallback;
  bool isTensorValued = false;
};
using Kind = Parameter::Kind;

struct Signature {
  explicit Signature(ir::Function function) : symbol(function.symbol()) {
    for (const Type* type : function.resultTypes()) results.emplace_back(*type);
    for (const Type* type : function.argumentTypes()) {
      const auto find = [&, index = arguments.size()](const char* name) {
        return function.argumentAttribute(index, name);
      };
      Parameter& argument = arguments.emplace_back(*type);
      if (argument.kind != Kind::attribute) continue;
      verify(static_cast<bool>(find("tfr.name")), "argument ", arguments.size() - 1, " of @", symbol,
             " has no tfr.name");
      argument.name = find("tfr.name").as<std::string>();
      if (find("tfr.default")) argument.fallback = tfr::valueOf(find("tfr.default"));
      argument.isTensorValued = find("tfr.type") && find("tfr.type").as<std::string>() == "tensor";
    }
  }

  // The given arguments and then the defaults, with numbers widened or narrowed to the declared types.
  Tensors complete(Tensors given) const {
    verify(given.size() <= arguments.size(), "@", symbol, " takes ", counted(arguments.size(), "argument"), ", got ",
           given.size());
    given.resize(arguments.size());
    for (size_t i = 0; i < given.size(); ++i) {
      const Parameter& argument = arguments[i];
      if (!given[i]) given[i] = argument.fallback;
      if (!given[i])
        invalid("@", symbol, " has no value for argument ", i, argument.name.empty() ? "" : ", ", argument.name);
      for (const TypeSet numbers : {kBoolean | kInteger, kReal}) {
        if (given[i].type().is(numbers) && argument.type->element.is(numbers)) {
          given[i] = convert(given[i], argument.type->element);
        }
      }
    }
    return given;
  }

  std::string symbol;
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;
};

// A key such as `i32_` names a type instead of an attribute.
std::optional<ElementType> fixedType(const Parameter& parameter) {
  for (const ElementType type : {dtype::i1, dtype::i32, dtype::i64, dtype::f32}) {
    if (!parameter.keys.empty() && parameter.keys.back() == concat(type, "_")) return type;
  }
  return std::nullopt;
}

// A list stands for all the values that remain.
Tensors grouped(const Signature& signature, const Tensors& operands) {
  Tensors arguments(signature.arguments.size());
  auto next = operands.begin();
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (signature.arguments[i].kind == Kind::list) {
      arguments[i] = makeTuple({std::exchange(next, operands.end()), operands.end()});
    } else if (signature.arguments[i].kind == Kind::tensor && next != operands.end()) {
      arguments[i] = *next++;
    }
  }
  verify(next == operands.end(), "has more operands than @", signature.symbol, " takes");
  return arguments;
}

Kernel definedOp(OpView& op) {
  const ir::Function definition = ir::definitionOf(op.op());
  verify(static_cast<bool>(definition), "must be at the top level of a module");
  const Signature signature(definition);
  Tensors attributes;
  for (const Parameter& argument : signature.arguments) {
    const ir::Attribute given = argument.kind == Kind::attribute ? op.find(argument.name) : ir::Attribute();
    const bool isDerived = !given && !argument.fallback && argument.name == "out_type";
    attributes.push_back(given ? tfr::valueOf(given) : isDerived ? tfr::valueOf(op.resultType().element) : Tensor());
  }
  std::vector<const Type*> declared;
  for (size_t i = 0; i < op.resultCount(); ++i) declared.push_back(&op.resultType(i));

  return [=, body = op.function(definition), rawOps = tfr::RawOps(op)](Context& context, const Tensors& operands) {
    Tensors arguments = grouped(signature, operands);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (attributes[i]) arguments[i] = attributes[i];
    }
    Tensors results;
    for (const Tensor& result : body(context, signature.complete(std::move(arguments)))) {
      const Tensors members = result.type() == dtype::tuple ? membersOf(result) : Tensors{result};
      results.insert(results.end(), members.begin(), members.end());
    }
    for (size_t i = 0; i < std::min(results.size(), declared.size()); ++i) {
      results[i] = rawOps.castTo(context, std::move(results[i]), *declared[i]);
    }
    return results;
  };
}

// Adds an argument's tensors to the op, cast to the type that the signature asks for, and notes what they say of its
// keys.
void addOperands(Context& context, const tfr::RawOps& rawOps, const Parameter& argument, const Tensor& value,
                 tfr::RawOp& op, Attributes& known) {
  const Tensors given = argument.kind == Kind::list ? membersOf(value) : Tensors{value};
  const bool isMixed = argument.kind == Kind::list && argument.keys.size() < 2;
  Tensors types;
  for (const Tensor& operand : given) {
    const ElementType type = fixedType(argument).value_or((isMixed ? operand : given[0]).type());
    op.operands.push_back(rawOps.cast(context, operand, type));
    types.push_back(tfr::valueOf(type));
  }
  if (argument.keys.empty()) return;
  if (argument.keys.size() == 2) known.emplace(argument.keys[0], Tensor::scalar<int64_t>(std::ssize(given)));
  if (isMixed || !types.empty()) known.emplace(argument.keys.back(), isMixed ? makeTuple(types) : types[0]);
}

// The element type of each tensor that a result stands for.
Elements resultElements(const Parameter& result, const Attributes& known) {
  const auto valueOfKey = [&](size_t index) {
    const auto found = index < result.keys.size() ? known.find(result.keys[index]) : known.end();
    return found == known.end() ? Tensor() : found->second;
  };
  const Tensor types = fixedType(result) ? tfr::valueOf(*fixedType(result)) : valueOfKey(result.keys.size() - 1);
  const auto element = [&] { return types ? std::optional(tfr::typeIn(types)) : std::nullopt; };
  if (result.kind != Kind::list) return {element()};
  if (!valueOfKey(0)) unsupported("the signature does not say how long the ", *result.type, " is");
  if (result.keys.size() > 1) {
    constexpr int64_t kMostResults = 1 << 16;
    const int64_t count = scalarInteger(valueOfKey(0));
    verify(count >= 0, "cannot give a list of ", count, " tensors");
    if (count > kMostResults) throwError(ErrorKind::limit, {"gives more than ", kMostResults, " tensors"});
    return Elements(count, element());
  }
  Elements elements;
  for (const Tensor& type : membersOf(types)) elements.emplace_back(tfr::typeIn(type));
  return elements;
}

Kernel declaredOp(const OpView& site, const std::string& name, const Signature& signature) {
  return [=, rawOps = tfr::RawOps(site)](Context& context, Tensors given) {
    const Tensors arguments = signature.complete(std::move(given));
    tfr::RawOp op{name};
    Attributes known;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Parameter& argument = signature.arguments[i];
      if (argument.kind != Kind::attribute) {
        addOperands(context, rawOps, argument, arguments[i], op, known);
        continue;
      }
      known.emplace(argument.name, arguments[i]);
      op.attributes[argument.name] = {argument.isTensorValued ? tfr::asTensor(arguments[i]) : arguments[i],
                                      argument.isTensorValued};
    }
    std::vector<size_t> counts;
    for (const Parameter& result : signature.results) {
      const Elements elements = resultElements(result, known);
      op.resultElements.insert(op.resultElements.end(), elements.begin(), elements.end());
      counts.push_back(elements.size());
      // The tf dialect leaves out what the types say.
      for (const std::string& key : result.keys) op.attributes.erase(key);
    }

    const Tensors flat = rawOps.run(context, std::move(op));
    Tensors results;
    auto next = flat.begin();
    for (size_t i = 0; i < counts.size(); next += counts[i++]) {
      results.push_back(signature.results[i].kind == Kind::list ? makeTuple({next, next + counts[i]}) : *next);
    }
    return results;
  };
}

// Without a signature no attribute has a name and no list a length, but an op of tensors alone can still run.
Kernel undeclaredOp(const OpView& site, const std::string& name) {
  for (const auto& values : {site.op().operands(), site.op().results()}) {
    for (const ir::Value value : values) {
      if (Parameter(value.type()).kind != Kind::tensor) unsupported("the module has no signature for ", name);
    }
  }
  return [name, count = site.resultCount(), rawOps = tfr::RawOps(site)](Context& context, Tensors operands) {
    return rawOps.run(context, {name, std::move(operands), Elements(count)});
  };
}

Kernel call(OpView& op) {
  op.ignore({"arg_attrs", "res_attrs", "device"});
  const auto symbol = op.attr<std::string>("callee");
  const ir::Op callee = op.op().lookup(symbol);
  if (callee && ir::Function(callee).hasBody()) {
    const ir::Function function(callee);
    return [signature = Signature(function), body = op.function(function)](Context& context, Tensors arguments) {
      return body(context, signature.complete(std::move(arguments)));
    };
  }
  const std::string name = ir::opNamedBy(symbol);
  if (name.empty()) unsupported("@", symbol, " has no body, and names no tf op");
  // An op's signature is declared under its name and an underscore.
  const ir::Op declaration = callee ? callee : op.op().lookup(symbol + "_");
  return declaration ? declaredOp(op, name, Signature(ir::Function(declaration))) : undeclaredOp(op, name);
}

}  // namespace

void addTfrCalls(Registry& ops) {
  ops.add("tfr.call", call);
  ops.add("tfr.func", definedOp);  // Program::bind gives this row to each op that a tfr.func defines
  ops.addTerminator("tfr.return");
}

}  // namespace assay
