#include "reports/ids.h"

#include <filesystem>

#include <re2/re2.h>

namespace assay::reports {
namespace {

namespace fs = std::filesystem;

// Exact copies are numbered after their digest.
const RE2& digestSyntax() {
  static const RE2 syntax(R"((?s)(.*::.*)~([0-9a-f]{8})(?:-\d+)?((?:::diff(?:-\d+)?)?))", RE2::Latin1);
  return syntax;
}

fs::path tidied(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return normal.has_filename() || !normal.has_relative_path() ? normal : normal.parent_path();
}

}  // namespace

std::string idPath(const std::string& path) {
  const fs::path tidy = tidied(path);
  if (tidy.is_relative() && (tidy.empty() || *tidy.begin() != "..")) return tidy;
  const fs::path here = fs::current_path();
  const fs::path whole = tidied(here / tidy);
  // A shell's $PWD may reach the working folder through a link.
  std::error_code unreadable;
  for (fs::path above = whole; above.has_relative_path(); above = above.parent_path()) {
    if (fs::equivalent(above, here, unreadable)) return whole.lexically_relative(above);
  }
  const bool areApart =
      here.has_relative_path() && whole.has_relative_path() && *std::next(here.begin()) != *std::next(whole.begin());
  return areApart ? whole : whole.lexically_relative(here);
}

std::string stemOf(std::string_view id) {
  std::string head;
  std::string tail;
  return RE2::FullMatch(id, digestSyntax(), &head, nullptr, &tail) ? head + tail : std::string(id);
}

std::string digestIn(std::string_view id) {
  std::string digest;
  RE2::FullMatch(id, digestSyntax(), nullptr, &digest);
  return digest;
}

}  // namespace assay::reports
