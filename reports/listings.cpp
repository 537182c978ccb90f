#include "reports/listings.h"

#include <map>

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace assay::reports {
namespace {

using Json = nlohmann::json;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::map<std::string, TypeSet> typesByOp(const Registry& registry) {
  std::map<std::string, TypeSet> types;
  for (const OpRow& row : registry.rows()) types.emplace(row.name, row.traits.types);
  return types;
}

}  // namespace

std::string opsText(const Registry& registry) {
  std::string text;
  for (const auto& [name, types] : typesByOp(registry))
    text += concat(name, "\t", types == kAnyType ? "any" : llvm::join(categoryNames(types), ", "), "\n");
  return text;
}

std::string opsToJson(const Registry& registry) {
  Json ops = Json::array();
  for (const auto& [name, types] : typesByOp(registry))
    ops.push_back({{"name", name}, {"dialect", name.substr(0, name.find('.'))}, {"types", categoryNames(types)}});
  return dump(ops);
}

std::string traceToJson(const std::vector<ValueTrace>& traces) {
  Json values = Json::array();
  for (const ValueTrace& trace : traces) {
    const Location location = trace.op.location();
    Json ranges = Json::array();
    for (const auto& [least, greatest] : trace.ranges) ranges.push_back({{"min", least}, {"max", greatest}});
    values.push_back({{"op", trace.op.name()},
                      {"file", location.file},
                      {"line", location.line},
                      {"column", location.column},
                      {"role", trace.role},
                      {"position", trace.position},
                      {"declared", trace.declared},
                      {"seen", trace.seen},
                      {"shapes", std::move(ranges)},
                      {"count", trace.count},
                      {"contradicted", trace.contradicted},
                      {"tighter", trace.tighter.empty() ? Json() : Json(trace.tighter)}});
  }
  return dump({{"schema_version", 1}, {"values", std::move(values)}});
}

}  // namespace assay::reports
