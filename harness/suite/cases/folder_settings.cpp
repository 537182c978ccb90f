#include "harness/suite/cases/folder_settings.h"

#include <algorithm>
#include <set>

#include <llvm/ADT/StringRef.h>
#include <nlohmann/json.hpp>

#include "interpreter/value/file.h"
#include "interpreter/value/suggestion.h"

namespace assay {
namespace {

using Json = nlohmann::json;

void verifyKey(const std::string& key) {
  static const std::vector<std::string> kKeys{"entry",         "rtol",    "atol", "signed_zeros", "error",
                                              "recorded_with", "derived", "note", "source"};
  if (std::ranges::count(kKeys, key) > 0) return;
  const std::string meant = suggestion(llvm::StringRef(key).lower(), kKeys);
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

}  // namespace

FolderSettings readFolderSettings(const std::string& path) try {
  const Json json = parse(readFile(path));
  FolderSettings settings{
      setting<std::string>(json, "entry", ""),
      setting<std::string>(json, "recorded_with", ""),
      {setting(json, "rtol", 0.0), setting(json, "atol", 0.0), setting(json, "signed_zeros", false)}};
  verify(settings.tolerance.rtol >= 0 && settings.tolerance.atol >= 0, "rtol and atol must not be negative");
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

}  // namespace assay
