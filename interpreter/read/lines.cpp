#include "interpreter/read/lines.h"

#include <algorithm>

namespace assay::ir {

std::string blankStrings(std::string_view line) {
  std::string text(line);
  for (size_t open = line.find('"'); open != std::string_view::npos;) {
    size_t close = open + 1;
    while (close < line.size() && line[close] != '"') close += line[close] == '\\' ? 2 : 1;
    if (close >= line.size()) break;
    std::fill(&text[open + 1], &text[close], ' ');
    open = line.find('"', close + 1);
  }
  return text;
}

std::string_view commentOf(std::string_view line) {
  size_t start = line.find("//");
  if (start != std::string_view::npos && line.substr(0, start).find('"') != std::string_view::npos)
    start = blankStrings(line).find("//");
  return line.substr(std::min(start, line.size()));
}

}  // namespace assay::ir
