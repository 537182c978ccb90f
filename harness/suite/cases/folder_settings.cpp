#include "harness/suite/cases/folder_settings.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <llvm/ADT/StringRef.h>
#include <nlohmann/json.hpp>

#include "interpreter/value/file.h"
#include "interpreter/value/suggestion.h"

namespace assay {
namespace {

using Json = nlohmann::json;

using Keys = std::vector<std::string>;

const Keys kKeysOfRun{"signed_zeros", "steps", "error", "recorded_with", "derived"};
const Keys kKeysOfPair{"before", "after",           "samples",        "domains",  "floats",
                       "stream", "max_error_steps", "max_saturation", "min_sqnr", "min_top1"};

void verifyKey(const std::string& key) {
  Keys keys{"entry", "rtol", "atol", "note", "source"};
  for (const Keys* more : {&kKeysOfRun, &kKeysOfPair}) keys.insert(keys.end(), more->begin(), more->end());
  if (std::ranges::count(keys, key) > 0) return;
  const std::string meant = suggestion(llvm::StringRef(key).lower(), keys);
  invalid("there is no key ", assay::quoted(key), meant.empty() ? "; free text goes under \"note\"" : meant);
}

Json parse(const std::string& text) try {
  verify(text.find('\0') == std::string::npos, "the file is not UTF-8 text; save it as UTF-8");
  std::set<std::string> keys;
  Json settings = Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth != 1 || event != Json::parse_event_t::key) return true;
    verifyKey(parsed);
    verify(keys.insert(parsed).second, "the key ", assay::quoted(parsed.get<std::string>()), " is given twice");
    return true;
  });
  verify(settings.is_object(), "a case's settings must be a JSON object");
  return settings;
} catch (const Json::exception& error) {
  invalid("not JSON: ", std::string_view(llvm::StringRef(error.what()).split("] ").second));
}

// Python's None, written as null, sets nothing.
template <class T>
T setting(const Json& settings, const char* key, T fallback) {
  const auto found = settings.find(key);
  if (found == settings.end() || found->is_null()) return fallback;
  const std::string_view wanted = Json(fallback).type_name();
  verify(found->type_name() == wanted, "\"", key, "\" must be a ", wanted);
  return found->get<T>();
}

std::optional<double> limit(const Json& settings, const char* key) {
  const double value = setting<double>(settings, key, NAN);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

PairSettings pairSettings(const Json& json) {
  PairSettings pair{setting<std::string>(json, "before", ""), setting<std::string>(json, "after", ""),
                    setting<std::string>(json, "samples", "")};
  verify(!pair.before.empty() && !pair.after.empty(), R"(a pair needs both "before" and "after")");
  for (const Json& domain : json.value("domains", Json::array())) {
    verify(domain.is_string(), R"("domains" must be a list of strings, such as ["0=-1:1"])");
    pair.domains.push_back(domain);
  }
  const auto floats = setting<std::string>(json, "floats", "ieee");
  verify(floats == "ieee" || floats == "finite", R"("floats" must be "ieee" or "finite")");
  pair.hasFiniteFloats = floats == "finite";
  pair.dataset = {setting(json, "stream", false), limit(json, "max_error_steps"), limit(json, "max_saturation"),
                  limit(json, "min_sqnr"), limit(json, "min_top1")};
  pair.dataset.verify(!pair.samples.empty());
  return pair;
}

}  // namespace

FolderSettings readFolderSettings(const std::string& path) try {
  const Json json = parse(readFile(path));
  FolderSettings settings{
      setting<std::string>(json, "entry", ""),
      setting<std::string>(json, "recorded_with", ""),
      {setting(json, "rtol", 0.0), setting(json, "atol", 0.0), setting(json, "signed_zeros", false)}};
  verify(settings.tolerance.rtol >= 0 && settings.tolerance.atol >= 0, "rtol and atol must not be negative");
  settings.tolerance.steps = limit(json, "steps");
  verify(settings.tolerance.steps.value_or(0) >= 0, "steps must not be negative");
  if (json.contains("before") || json.contains("after")) settings.pair = pairSettings(json);
  for (const std::string& key : settings.pair ? kKeysOfRun : kKeysOfPair) {
    verify(!json.contains(key), "the key ", assay::quoted(key),
           settings.pair ? " is not for a pair" : R"( is only for a pair, with "before" and "after")");
  }
  if (json.contains("error") && json["error"].is_string()) {
    settings.error = json["error"];
    verify(!llvm::StringRef(*settings.error).equals_insensitive("false") && !settings.error->empty(),
           R"("error" must be true, false or a part of the message)");
  } else if (setting(json, "error", false)) {
    settings.error = "";
  }
  return settings;
} catch (Error& error) {
  error.location = {path};
  throw;
}

std::string folderSettingsText(const FolderSettings& settings) {
  Json json{{"recorded_with", settings.recordedWith}};
  if (!settings.entry.empty()) json["entry"] = settings.entry;
  if (settings.error) json["error"] = settings.error->empty() ? Json(true) : Json(*settings.error);
  if (settings.tolerance.rtol > 0) json["rtol"] = settings.tolerance.rtol;
  if (settings.tolerance.atol > 0) json["atol"] = settings.tolerance.atol;
  if (settings.tolerance.steps) json["steps"] = *settings.tolerance.steps;
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace assay
