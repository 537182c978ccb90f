#include "reports/matrix.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include "reports/terminal.h"

namespace assay::reports {
namespace {

constexpr const char* kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>assay conformance matrix</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; margin: 1rem 1.5rem 3rem; }
table { border-collapse: collapse; font: 13px/1.4 ui-monospace, monospace; margin-bottom: 2rem; }
th, td { border: 1px solid #8884; padding: .15rem .6rem; text-align: left; overflow-wrap: anywhere; }
th { background: Canvas; position: sticky; top: 0; }
.pass { background: #1a7f3733; }
.fail, .crash, .invalid { background: #cf222e44; }
.unsupported, .inconclusive, .limit { background: #d2992233; }
</style>
<h1>Conformance matrix</h1>
)";

struct Cell {
  std::string text = "-";
  Status status = Status::skipped;
  std::string reason;
};
// The first row and the first column hold the headings.
using Table = std::vector<std::vector<Cell>>;
// The results of each backend, by a row's heading.
using Groups = std::map<std::string, std::map<std::string, std::vector<const CaseResult*>>>;

bool isFault(Status status) { return status == Status::fail || status == Status::crash; }

Cell countCell(const std::vector<const CaseResult*>& results) {
  return {std::to_string(results.size()), results.empty() ? Status::skipped : results[0]->status};
}

Cell statusCell(const std::vector<const CaseResult*>& results) {
  if (results.empty()) return {};
  return {std::string(statusName(results[0]->status)), results[0]->status, results[0]->reason};
}

Cell shareCell(const std::vector<const CaseResult*>& results) {
  if (results.empty()) return {};
  const int64_t passed = std::ranges::count(results, Status::pass, &CaseResult::status);
  const int64_t faults = std::ranges::count_if(results, isFault, &CaseResult::status);
  const std::string share = std::to_string(passed) + "/" + std::to_string(results.size());
  if (faults > 0) return {share + " (" + std::to_string(faults) + " failed)", Status::fail};
  return {share, passed == std::ssize(results) ? Status::pass : Status::unsupported};
}

std::vector<Table> tablesOf(const Report& report) {
  std::set<std::string> backends;
  std::set<std::string> troubled;
  Groups byStatus;
  Groups byOp;
  Groups byCase;
  for (const CaseResult& result : report.cases) {
    const std::string id = result.id.substr(std::min(result.id.size(), result.backend.size() + 1));
    backends.insert(result.backend);
    byStatus[std::string(statusName(result.status))][result.backend].push_back(&result);
    byCase[id][result.backend].push_back(&result);
    for (const auto& [op, types] : result.ops) byOp[op][result.backend].push_back(&result);
    if (result.status != Status::pass && result.status != Status::skipped) troubled.insert(id);
  }
  std::erase_if(byCase,
                [&](const auto& row) { return !troubled.contains(row.first) && row.second.size() == backends.size(); });

  std::vector<Table> tables;
  const auto add = [&](const char* title, Groups& groups, Cell (*cellOf)(const std::vector<const CaseResult*>&)) {
    if (groups.empty()) return;
    Table& table = tables.emplace_back(Table{{Cell{title}}});
    for (const std::string& backend : backends) table[0].push_back({backend});
    for (auto& [heading, results] : groups) {
      table.push_back({Cell{heading}});
      for (const std::string& backend : backends) table.back().push_back(cellOf(results[backend]));
    }
  };
  add("status", byStatus, countCell);
  add("passes by op", byOp, shareCell);
  add("case", byCase, statusCell);
  return tables;
}

std::string escaped(const std::string& text) {
  std::string html;
  llvm::raw_string_ostream stream(html);
  llvm::printHTMLEscaped(printable(llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text)), stream);
  return html;
}

}  // namespace

Report combineBackends(std::vector<Report> reports) {
  Report all{reports.at(0).version, reports[0].command};
  for (Report& report : reports) {
    all.seconds += report.seconds;
    for (CaseResult& result : report.cases) {
      if (result.backend.empty()) {
        result.backend = report.backend.empty() ? "assay" : report.backend;
        result.id = result.backend + ":" + result.id;
      }
      all.cases.push_back(std::move(result));
    }
  }
  all.sortCases();
  return all;
}

bool isMatrix(const Report& report) { return !report.cases.empty() && !report.cases[0].backend.empty(); }

std::string matrixText(const Report& report) {
  std::string text;
  for (const Table& table : tablesOf(report)) {
    std::vector<size_t> widths(table[0].size());
    for (const std::vector<Cell>& row : table) {
      for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], printable(row[i].text).size());
    }
    for (const std::vector<Cell>& row : table) {
      for (size_t i = 0; i < row.size(); ++i) {
        const std::string cell = printable(row[i].text);
        text += cell + (i + 1 == row.size() ? "\n" : std::string(widths[i] + 2 - cell.size(), ' '));
      }
    }
    text += "\n";
  }
  return text;
}

std::string matrixHtml(const Report& report) {
  std::string html = kPageHead;
  for (const Table& table : tablesOf(report)) {
    html += "<table>\n<tr>";
    for (const Cell& heading : table[0]) html += "<th>" + escaped(heading.text);
    for (size_t row = 1; row < table.size(); ++row) {
      html += "\n<tr>";
      for (const Cell& cell : table[row]) {
        html += "<td class=\"" + std::string(statusName(cell.status)) + "\"";
        html += (cell.reason.empty() ? "" : " title=\"" + escaped(cell.reason) + "\"") + ">" + escaped(cell.text);
      }
    }
    html += "\n</table>\n";
  }
  return html + "</html>\n";
}

}  // namespace assay::reports
