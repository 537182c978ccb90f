#include "reports/json.h"

#include <cmath>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "reports/json_parts.h"

namespace assay::reports {
namespace {

// The text fields of a case that are left out when empty.
constexpr std::array<std::pair<const char*, std::string CaseResult::*>, 9> kOptionalTexts{{
    {"detail", &CaseResult::detail},
    {"op", &CaseResult::op},
    {"source", &CaseResult::source},
    {"trace", &CaseResult::trace},
    {"command", &CaseResult::command},
    {"recorded_with", &CaseResult::recordedWith},
    {"backend", &CaseResult::backend},
    {"manner", &CaseResult::manner},
    {"evidence", &CaseResult::evidence},
}};

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

double milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

CaseResult readCase(const Json& json) {
  const std::optional<Status> status = statusNamed(json.at("status").get<std::string>());
  if (!status) throw std::runtime_error("unknown status " + dump(json.at("status")));
  CaseResult result{json.at("id"), json.at("file"), json.value("line", 0), *status, json.value("reason", "")};
  for (const auto& [key, member] : kOptionalTexts) {
    if (const auto text = json.find(key); text != json.end()) text->get_to(result.*member);
  }
  if (json.contains("mismatch")) result.mismatch = readMismatch(json["mismatch"]);
  if (const auto others = json.find("other_mismatches"); others != json.end()) {
    for (const Json& other : *others) result.otherMismatches.push_back(readMismatch(other));
  }
  if (json.contains("conversion")) result.conversion = std::make_shared<Conversion>(readConversion(json["conversion"]));
  if (const auto ops = json.find("ops"); ops != json.end()) {
    for (const auto& [op, types] : ops->items()) types.get_to(result.ops[op]);
  }
  result.warnings = json.value("warnings", std::vector<std::string>());
  result.excused = result.status == Status::skipped && !json.value("missed", false);
  result.seconds = json.value("seconds", 0.0);
  return result;
}

Report readReport(std::string_view text) {
  Report report;
  // Each case is converted and dropped as soon as it is parsed, so a large report is never in memory as JSON.
  std::string section;
  const Json json = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > 64) throw std::runtime_error("it nests too deeply");
    if (depth == 1 && event == Json::parse_event_t::key) section = parsed;
    const bool isCase = depth == 2 && event == Json::parse_event_t::object_end && section == "cases";
    if (isCase) report.cases.push_back(readCase(parsed));
    return !isCase;
  });
  if (json.at("schema_version") != kSchemaVersion) {
    throw std::runtime_error("its schema_version is " + dump(json["schema_version"]) +
                             ", which this assay does not know");
  }
  if (json.at("summary").at("total") != report.cases.size())
    throw std::runtime_error("its summary disagrees with its cases");
  report.version = json.value("assay_version", "");
  report.command = json.value("command", "");
  report.backend = json.value("backend", "");
  report.backendVersion = json.value("backend_version", "");
  report.partial = json.value("partial", false);
  if (json.contains("shard")) report.shard = {json["shard"].at("index"), json["shard"].at("count")};
  if (report.shard && (report.shard->index < 1 || report.shard->index > report.shard->count))
    throw std::runtime_error("its shard is not I/N with I from 1 to N");
  if (json.contains("corpus")) {
    report.corpusSize = json["corpus"].at("size");
    report.corpusDigest = json["corpus"].at("digest");
  }
  report.seconds = json.value("seconds", 0.0);
  return report;
}

}  // namespace

std::string caseToJson(const CaseResult& result) {
  Json json;
  json["id"] = result.id;
  json["file"] = result.file;
  json["status"] = statusName(result.status);
  json["reason"] = result.reason;
  if (result.expected) json["expected"] = statusName(*result.expected);
  if (result.isChange) json["changed"] = true;
  if (result.isUnlisted) json["unlisted"] = true;
  if (result.status == Status::skipped && !result.excused) json["missed"] = true;
  if (result.line > 0) json["line"] = result.line;
  for (const auto& [key, member] : kOptionalTexts) {
    if (!(result.*member).empty()) json[key] = result.*member;
  }
  if (result.mismatch) json["mismatch"] = write(*result.mismatch);
  for (const ValueMismatch& other : result.otherMismatches) json["other_mismatches"].push_back(write(other));
  if (result.conversion) json["conversion"] = write(*result.conversion);
  for (const auto& [op, types] : result.ops) json["ops"][op] = types;
  if (!result.warnings.empty()) json["warnings"] = result.warnings;
  json["seconds"] = milliseconds(result.seconds);
  return dump(json);
}

std::string reportToJson(const Report& report) {
  Json head{{"schema_version", kSchemaVersion},
            {"assay_version", report.version},
            {"command", report.command},
            {"partial", report.partial},
            {"corpus", {{"size", report.corpusSize}, {"digest", report.corpusDigest}}},
            {"seconds", milliseconds(report.seconds)}};
  if (!report.backend.empty()) head.update({{"backend", report.backend}, {"backend_version", report.backendVersion}});
  if (report.shard) head["shard"] = {{"index", report.shard->index}, {"count", report.shard->count}};
  if (!report.vanished.empty()) head["vanished"] = report.vanished;
  if (!report.faults.empty()) head["faults"] = report.faults;
  head["summary"]["total"] = report.cases.size();
  const auto counts = report.counts();
  for (size_t i = 0; i < counts.size(); ++i) head["summary"][std::string(kStatusNames[i])] = counts[i];
  std::string text = dump(head);
  text.back() = ',';
  text += "\n\"cases\":[";
  for (const CaseResult& result : report.cases)
    text += (&result == report.cases.data() ? "\n" : ",\n") + caseToJson(result);
  return text += "\n]}\n";
}

CaseResult caseFromJson(std::string_view text) try {
  return readCase(Json::parse(text));
} catch (const Json::exception& error) {
  throw std::runtime_error(error.what());
}

Report reportFromJson(std::string_view text) try { return readReport(text); } catch (const Json::exception& error) {
  throw std::runtime_error(error.what());
}

}  // namespace assay::reports
