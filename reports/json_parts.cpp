#include "reports/json_parts.h"

#include <algorithm>
#include <stdexcept>

#include <nlohmann/json.hpp>

namespace assay::reports {
namespace {

template <class Owner>
using Figure = std::pair<const char*, double Owner::*>;

constexpr auto kLayerFigures = std::to_array<Figure<Layer>>({{"step", &Layer::step},
                                                             {"error", &Layer::error},
                                                             {"room_used", &Layer::share},
                                                             {"sqnr", &Layer::sqnr},
                                                             {"total_sqnr", &Layer::totalSqnr},
                                                             {"saturation", &Layer::saturation}});
constexpr auto kResultFigures =
    std::to_array<Figure<ResultFigures>>({{"sqnr", &ResultFigures::sqnr}, {"top1", &ResultFigures::top1}});
constexpr auto kFaultFigures =
    std::to_array<Figure<LayerFault>>({{"got", &LayerFault::got}, {"due", &LayerFault::due}});

// JSON has no infinity: the library writes null.
double readUnbounded(const Json& json) { return json.is_null() ? HUGE_VAL : json.get<double>(); }

template <class Owner, size_t N>
Json withFigures(Json json, const Owner& owner, const std::array<Figure<Owner>, N>& figures) {
  for (const auto& [key, member] : figures) {
    if (!std::isnan(owner.*member) && owner.*member != -HUGE_VAL) json[key] = owner.*member;
  }
  return json;
}

template <class Owner, size_t N>
Owner readFigures(const Json& json, Owner owner, const std::array<Figure<Owner>, N>& figures) {
  for (const auto& [key, member] : figures) owner.*member = json.contains(key) ? readUnbounded(json[key]) : NAN;
  return owner;
}

template <class Enum>
Enum named(const Json& name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw std::runtime_error("unknown word " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

Json write(const ElementDifference& error) {
  return {{"index", error.index},       {"got", error.got},           {"want", error.want},
          {"absolute", error.absolute}, {"relative", error.relative}, {"ulps", error.ulps}};
}

ElementDifference readElement(const Json& json) {
  return {json.at("index"),
          json.at("got"),
          json.at("want"),
          readUnbounded(json.at("absolute")),
          readUnbounded(json.at("relative")),
          readUnbounded(json.at("ulps"))};
}

Json write(const Layer& layer) {
  Json json{{"status", kLayerStatusNames[static_cast<size_t>(layer.status)]}};
  if (!layer.op.empty()) json["op"] = layer.op;
  if (!layer.name.empty()) json["name"] = layer.name;
  if (layer.line > 0) json["line"] = layer.line;
  if (!layer.counterpart.empty()) json["counterpart"] = layer.counterpart;
  if (layer.saturatedSamples > 0) json["saturated_samples"] = layer.saturatedSamples;
  return withFigures(std::move(json), layer, kLayerFigures);
}

Layer readLayer(const Json& json) {
  return readFigures(json,
                     Layer{.op = json.value("op", ""),
                           .name = json.value("name", ""),
                           .line = json.value("line", 0),
                           .counterpart = json.value("counterpart", ""),
                           .status = named<LayerStatus>(json.at("status"), kLayerStatusNames),
                           .saturatedSamples = json.value("saturated_samples", int64_t{0})},
                     kLayerFigures);
}

Json write(const LayerFault& fault) {
  Json json{{"cause", kLayerCauseNames[static_cast<size_t>(fault.cause)]}};
  if (fault.layer) json["layer"] = *fault.layer;
  if (fault.result) json["result"] = *fault.result;
  if (!fault.channels.empty()) json["channels"] = fault.channels;
  if (!fault.beforeOp.empty()) json["before_op"] = fault.beforeOp;
  if (!fault.types.empty()) json["types"] = fault.types;
  if (fault.mismatch) json["mismatch"] = reports::write(*fault.mismatch);
  return withFigures(std::move(json), fault, kFaultFigures);
}

LayerFault readFault(const Json& json) {
  LayerFault fault{.cause = named<LayerCause>(json.at("cause"), kLayerCauseNames),
                   .channels = json.value("channels", Ints()),
                   .beforeOp = json.value("before_op", ""),
                   .types = json.value("types", std::vector<std::string>())};
  if (json.contains("layer")) fault.layer = json["layer"].get<size_t>();
  if (json.contains("result")) fault.result = json["result"].get<size_t>();
  if (json.contains("mismatch")) fault.mismatch = readMismatch(json["mismatch"]);
  return readFigures(json, std::move(fault), kFaultFigures);
}

}  // namespace

Json write(const ValueMismatch& mismatch) {
  return {{"result", mismatch.result},      {"differing", mismatch.differing}, {"total", mismatch.total},
          {"first", write(mismatch.first)}, {"worst", write(mismatch.worst)},  {"heat", mismatch.heat},
          {"shape", mismatch.shape}};
}

ValueMismatch readMismatch(const Json& json) {
  ValueMismatch mismatch{json.at("result"), json.at("differing"), json.at("total"), readElement(json.at("first")),
                         readElement(json.at("worst"))};
  for (const Json& row : json.at("heat")) {
    std::vector<double>& cells = mismatch.heat.emplace_back();
    for (const Json& cell : row) cells.push_back(readUnbounded(cell));
  }
  mismatch.shape = json.value("shape", Shape());
  return mismatch;
}

Json write(const Conversion& conversion) {
  Json json{{"samples", conversion.samples},
            {"generated", conversion.generated},
            {"layers", Json::array()},
            {"results", Json::array()}};
  for (const Layer& layer : conversion.layers) json["layers"].push_back(write(layer));
  for (const ResultFigures& result : conversion.results)
    json["results"].push_back(withFigures(Json::object(), result, kResultFigures));
  if (conversion.fault) json["fault"] = write(*conversion.fault);
  return json;
}

Conversion readConversion(const Json& json) {
  Conversion conversion{json.at("samples"), json.at("generated")};
  for (const Json& layer : json.at("layers")) conversion.layers.push_back(readLayer(layer));
  for (const Json& result : json.at("results"))
    conversion.results.push_back(readFigures(result, ResultFigures(), kResultFigures));
  if (json.contains("fault")) conversion.fault = readFault(json["fault"]);
  if (conversion.fault && conversion.fault->layer >= conversion.layers.size())
    throw std::runtime_error("a fault names a layer that is not listed");
  return conversion;
}

}  // namespace assay::reports
