// Cases whose inputs and expected results are attributes of a function.
#include <algorithm>
#include <cmath>

#include "harness/suite/cases/expectation.h"
#include "harness/suite/cases/kinds.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/source.h"

namespace assay {
namespace {

using Names = std::initializer_list<std::string_view>;

bool isOurs(const ir::Attribute& attribute) { return attribute.name().starts_with("assay."); }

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
void verifyNames(const std::vector<ir::Attribute>& attributes, std::string_view place, Names known) {
  for (const ir::Attribute& attribute : attributes) {
    verify(!isOurs(attribute) || std::ranges::find(known, attribute.name()) != known.end(), "'", attribute.name(),
           "' is not an attribute that ", place, " can have");
  }
}

double toleranceOf(const ir::Attribute& attribute) {
  const double value = attribute ? attribute.as<double>() : 0;
  verify(std::isfinite(value) && value >= 0, "'", attribute.name(), "' must be finite and not negative");
  return value;
}

Expectation readExpectation(ir::Function function, CaseResult& result) {
  const std::vector<ir::Attribute> settings = settingsOf(function);
  verifyNames(signatureAttributes(function, "arg_attrs"), "an argument", {"assay.input"});
  verifyNames(signatureAttributes(function, "res_attrs"), "a result", {"assay.expect"});
  verifyNames(
      settings, "a function or module",
      {"assay.error", "assay.rtol", "assay.atol", "assay.signed_zeros", "assay.recorded_with", "assay.derived"});
  const auto setting = [&](std::string_view name) { return ir::findAttribute(settings, name); };

  Expectation expectation;
  expectation.tolerance = {toleranceOf(setting("assay.rtol")), toleranceOf(setting("assay.atol")),
                           setting("assay.signed_zeros") && setting("assay.signed_zeros").as<bool>()};
  if (const ir::Attribute engine = setting("assay.recorded_with")) result.recordedWith = engine.as<std::string>();
  if (const ir::Attribute error = setting("assay.error")) {
    if (error.kind() == ir::Attribute::Kind::string) {
      expectation.error = error.as<std::string>();
    } else if (error.as<bool>()) {
      expectation.error = "";
    }
  }
  for (const size_t i : inputPositions(builtinOps(), function)) {
    const ir::Attribute input = function.argumentAttribute(i, "assay.input");
    verify(static_cast<bool>(input), "argument ", i, " has no assay.input");
    expectation.inputs.push_back(ir::literalValue(input));
  }
  for (size_t i = 0; i < function.resultTypes().size() && !expectation.error; ++i) {
    const ir::Attribute output = function.resultAttribute(i, "assay.expect");
    verify(static_cast<bool>(output), "result ", i, " has no assay.expect");
    expectation.outputs.push_back(ir::literalValue(output));
  }
  return expectation;
}

// In a module without a case, such an attribute is one that was meant to make a case.
void refuseStrayAttributes(const ir::Module& module) {
  std::vector<ir::Op> ops = module.root().nestedOps();
  ops.push_back(module.root());
  for (const ir::Op op : ops) {
    const std::vector<ir::Attribute> attributes = op.attributes();
    const auto stray = std::ranges::find_if(attributes, isOurs);
    if (stray == attributes.end()) continue;
    throw Error(ErrorKind::invalid, concat("'", stray->name(), "' belongs to no case"), op.location());
  }
}

}  // namespace

bool isAttributeCase(ir::Function function) {
  return std::ranges::any_of(signatureAttributes(function, "arg_attrs"), isOurs) ||
         std::ranges::any_of(signatureAttributes(function, "res_attrs"), isOurs) ||
         std::ranges::any_of(function.attributes(), isOurs) ||
         (function.isPublic() && function.argumentTypes().empty() && function.parent().attribute("assay.error"));
}

bool findAttributeCases(CaseFile& file, const ir::Module& module, const CaseOptions& options, const CaseSink& sink) {
  bool found = false;
  for (const ir::Function function : module.functions()) {
    if (!isAttributeCase(function)) continue;
    found = true;
    sink({file.idOf(function), file.path(), function.location().line, [&](CaseResult& result) {
            try {
              judge(function, readExpectation(function, result), options, result);
            } catch (Error& error) {
              if (error.location.file.empty()) error.location = function.location();
              throw;
            }
          }});
  }
  return found;
}

void findAttributeCases(CaseFile& file, const CaseOptions& options, const CaseSink& sink) {
  file.forEachModule(sink, [&](const ir::Source&, const ir::Module& module) {
    if (!findAttributeCases(file, module, options, sink)) refuseStrayAttributes(module);
  });
}

}  // namespace assay
