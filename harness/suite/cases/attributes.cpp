// Cases whose inputs and expected results are attributes of a function.
#include <algorithm>
#include <cmath>
#include <set>

#include <llvm/ADT/StringRef.h>
#include <re2/re2.h>

#include "harness/inputs/entry.h"
#include "harness/suite/cases/expectation.h"
#include "harness/suite/cases/kinds.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/source.h"
#include "interpreter/value/suggestion.h"

namespace assay {
namespace {

const std::vector<std::string> kSettings{"assay.error",   "assay.undefined",      "assay.rtol",
                                         "assay.atol",    "assay.signed_zeros",   "assay.recorded_with",
                                         "assay.derived", "assay.spread_buffers", "assay.steps"};

// Whether the name is one of ours, or was meant to be, as asay.expect and assay_error were.
bool resemblesOurs(llvm::StringRef name) {
  const size_t end = name.find_first_of("._-");
  const llvm::StringRef rest = end == llvm::StringRef::npos ? "" : name.substr(end + 1);
  const llvm::StringRef dialect = name.take_front(end);
  if (dialect.equals_insensitive("assay")) return !rest.empty();
  return (rest == "input" || rest == "expect" || rest == "error") && dialect.edit_distance_insensitive("assay") <= 2 &&
         dialect != "array";
}

bool isOurs(const ir::Attribute& attribute) { return resemblesOurs(attribute.name()); }

// Of all arguments or all results.
std::vector<ir::Attribute> signatureAttributes(ir::Function function, std::string_view list) {
  std::vector<ir::Attribute> all;
  const ir::Attribute dictionaries = function.attribute(list);
  if (!dictionaries) return all;
  for (const ir::Attribute& dictionary : dictionaries.as<std::vector<ir::Attribute>>()) {
    std::ranges::copy(dictionary.fields(), std::back_inserter(all));
  }
  return all;
}

// The function's own attributes, then those of the modules around it.
std::vector<ir::Attribute> settingsOf(ir::Function function) {
  std::vector<ir::Attribute> all;
  for (ir::Op op = function; op; op = op.parent()) std::ranges::copy(op.attributes(), std::back_inserter(all));
  return all;
}

// A misspelt attribute would otherwise check nothing.
void verifyNames(const std::vector<ir::Attribute>& attributes, std::string_view place,
                 const std::vector<std::string>& known) {
  for (const ir::Attribute& attribute : attributes) {
    if (std::ranges::find(known, attribute.name()) != known.end() || !isOurs(attribute)) continue;
    invalid("'", attribute.name(), "' is not an attribute that ", place, " can have",
            suggestion(attribute.name(), known));
  }
}

double toleranceOf(const ir::Attribute& attribute) {
  const double value = attribute ? attribute.as<double>() : 0;
  verify(std::isfinite(value) && value >= 0, "'", attribute.name(), "' must be finite and not negative");
  return value;
}

Expectation readExpectation(ir::Function function, CaseResult& result) {
  const std::vector<ir::Attribute> settings = settingsOf(function);
  verifyNames(signatureAttributes(function, "arg_attrs"), "an argument", {"assay.input", "assay.expect"});
  verifyNames(signatureAttributes(function, "res_attrs"), "a result", {"assay.expect"});
  verifyNames(settings, "a function or module", kSettings);
  const auto setting = [&](std::string_view name) { return ir::findAttribute(settings, name); };

  Expectation expectation;
  expectation.tolerance = {toleranceOf(setting("assay.rtol")), toleranceOf(setting("assay.atol")),
                           setting("assay.signed_zeros") && setting("assay.signed_zeros").as<bool>()};
  if (const ir::Attribute steps = setting("assay.steps")) expectation.tolerance.steps = toleranceOf(steps);
  if (const ir::Attribute engine = setting("assay.recorded_with")) result.recordedWith = engine.as<std::string>();
  if (const ir::Attribute error = setting("assay.error")) {
    if (error.kind() == ir::Attribute::Kind::string) {
      expectation.error = error.as<std::string>();
    } else if (error.as<bool>()) {
      expectation.error = "";
    }
  }
  if (const ir::Attribute undefined = setting("assay.undefined"); undefined && undefined.as<bool>()) {
    verify(!expectation.error, "a case cannot have both assay.error and assay.undefined");
    expectation.error = "";
    expectation.isUndefined = true;
  }
  expectation.spreadsBuffers = setting("assay.spread_buffers") && setting("assay.spread_buffers").as<bool>();
  expectation.inputs = declaredInputs(function);
  const std::vector<size_t> positions = inputPositions(builtinOps(), function);
  for (size_t i = 0; i < positions.size(); ++i)
    verify(static_cast<bool>(expectation.inputs[i]), "argument ", positions[i], " has no assay.input");
  verify(std::cmp_equal(
             std::ranges::count(signatureAttributes(function, "arg_attrs"), "assay.input", &ir::Attribute::name),
             expectation.inputs.size()),
         "an argument that the module binds itself takes no assay.input");
  for (size_t i = 0; i < function.resultTypes().size(); ++i) {
    const ir::Attribute output = function.resultAttribute(i, "assay.expect");
    verify(output || expectation.error, "result ", i, " has no assay.expect");
    verify(!output || !expectation.error, "the case expects an error, so its assay.expect would check nothing");
    if (output) expectation.outputs.push_back(ir::literalValue(output));
  }
  for (size_t i = 0; i < function.argumentTypes().size(); ++i) {
    const ir::Attribute contents = function.argumentAttribute(i, "assay.expect");
    if (!contents) continue;
    expectation.finalArguments.push_back(i);
    expectation.outputs.push_back(ir::literalValue(contents));
  }
  return expectation;
}

// No case reads an attribute on an op, on a declaration, or on a module without a case.
void refuseStrayAttributes(const ir::Module& module, const std::vector<ir::Function>& cases) {
  std::set<void*> read;
  for (const ir::Function function : cases) {
    for (ir::Op op = function; op; op = op.parent()) read.insert(op.impl());
  }
  std::vector<ir::Op> ops = module.root().nestedOps();
  ops.push_back(module.root());
  for (const ir::Op op : ops) {
    if (read.contains(op.impl())) continue;
    std::vector<ir::Attribute> attributes = op.attributes();
    if (op.name() == "func.func") {
      for (const char* list : {"arg_attrs", "res_attrs"})
        std::ranges::copy(signatureAttributes(ir::Function(op), list), std::back_inserter(attributes));
    }
    const auto stray = std::ranges::find_if(attributes, isOurs);
    if (stray != attributes.end())
      throw Error(ErrorKind::invalid, concat("'", stray->name(), "' belongs to no case"), op.location());
  }
}

}  // namespace

bool mentionsCaseAttributes(std::string_view text) {
  static const RE2 kName(R"((?:^|[^\w.%@#!^-])([Aa]\w{2,6}[._-]\w+)\s*(?:[=,}]|$))", RE2::Latin1);
  re2::StringPiece rest(text);
  for (re2::StringPiece name; RE2::FindAndConsume(&rest, kName, &name);) {
    if (resemblesOurs({name.data(), name.size()})) return true;
  }
  return false;
}

bool isAttributeCase(ir::Function function) {
  return std::ranges::any_of(signatureAttributes(function, "arg_attrs"), isOurs) ||
         std::ranges::any_of(signatureAttributes(function, "res_attrs"), isOurs) ||
         std::ranges::any_of(function.attributes(), isOurs) ||
         (function.isPublic() && function.argumentTypes().empty() &&
          (function.parent().attribute("assay.error") || function.parent().attribute("assay.undefined")));
}

bool findAttributeCases(CaseFile& file, const ir::Module& module, const CaseOptions& options, const CaseSink& sink) {
  std::vector<ir::Function> cases = module.functions();
  std::erase_if(cases, std::not_fn(isAttributeCase));
  for (const ir::Function function : cases) {
    sink({file.idOf(function), file.path(), function.location().line, [&](CaseResult& result) {
            try {
              judge(function, readExpectation(function, result), options, result);
            } catch (Error& error) {
              if (error.location.file.empty()) error.location = function.location();
              throw;
            }
          }});
  }
  refuseStrayAttributes(module, cases);
  return !cases.empty();
}

void findAttributeCases(CaseFile& file, const CaseOptions& options, const CaseSink& sink) {
  file.forEachModule(
      sink, [&](const ir::Source&, const ir::Module& module) { findAttributeCases(file, module, options, sink); });
}

}  // namespace assay
