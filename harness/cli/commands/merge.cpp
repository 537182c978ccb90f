// assay merge.
#include <algorithm>
#include <stdexcept>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/gate.h"
#include "interpreter/value/file.h"
#include "reports/json.h"
#include "reports/matrix.h"

namespace assay {
namespace {

using reports::Report;

struct Arguments : Limits {
  void define(Flags& flags) {
    flags.add("REPORT", paths, "The JSON report of each shard or backend").required();
    gate.define(flags);
  }

  std::vector<std::string> paths;
  GateArguments gate{.followsBazel = false};
};

Report readReport(const std::string& path) {
  try {
    return reports::reportFromJson(readFile(path));
  } catch (const std::runtime_error& error) {
    throw Error(ErrorKind::invalid, concat("not a report: ", error.what()), {path});
  }
}

struct Part {
  std::string path;
  Report report;
};

void verifyDistinct(const Report& report) {
  const auto repeated = std::ranges::adjacent_find(report.cases, {}, &reports::CaseResult::id);
  if (repeated != report.cases.end()) invalid("the reports overlap: more than one has the case ", repeated->id);
}

// Shards must be all the parts of one run, each once. Whole reports need only have no case in common.
Report join(std::vector<Part> parts) {
  Report all;
  std::map<int, std::string> shards;
  for (auto& [path, part] : parts) {
    const auto expect = [&](bool condition, const std::string& message) {
      if (!condition) throw Error(ErrorKind::invalid, message, {path});
    };
    if (&path == &parts[0].path)
      all = {ASSAY_VERSION, part.command, false, part.shard, part.corpusSize, part.corpusDigest};
    expect(!part.partial, "the report is partial: its run was interrupted");
    expect(part.shard.has_value() == all.shard.has_value() && (!part.shard || part.shard->count == all.shard->count),
           "the report is not sharded as " + parts[0].path + " is");
    if (part.shard) {
      const auto [other, isNew] = shards.emplace(part.shard->index, path);
      expect(isNew,
             concat("the report overlaps ", other->second, ": both are shard ", other->first, "/", all.shard->count));
      expect(part.corpusDigest == all.corpusDigest && part.command == all.command,
             "the report is a shard of other cases than " + parts[0].path);
    }
    all.seconds += part.seconds;
    std::ranges::move(part.cases, std::back_inserter(all.cases));
  }
  for (int index = 1; all.shard && index <= all.shard->count; ++index) {
    verify(shards.contains(index), "shard ", index, "/", all.shard->count, " is missing");
  }
  all.sortCases();
  verifyDistinct(all);
  verify(!all.shard || all.corpusSize == std::ssize(all.cases), "the shards hold ", all.cases.size(), " of ",
         all.corpusSize, " cases");
  all.backend = parts[0].report.backend;
  all.backendVersion = parts[0].report.backendVersion;
  return all;
}

// The reports of each backend are joined first.
Report joinAll(const std::vector<std::string>& paths) {
  std::map<std::string, std::vector<Part>> byBackend;
  for (const std::string& path : paths) {
    Report report = readReport(path);
    std::vector<Part>& parts = byBackend[report.backend];
    parts.push_back({path, std::move(report)});
  }
  std::vector<Report> joined;
  for (auto& [backend, parts] : byBackend) joined.push_back(join(std::move(parts)));
  if (joined.size() == 1) return std::move(joined[0]);
  Report all = reports::combineBackends(std::move(joined));
  verifyDistinct(all);
  return all;
}

Report selected(Report report, const Selection& selection) {
  std::erase_if(report.cases, [&](const auto& result) { return !selection.passesFilter(result.id); });
  uint64_t digest = 0;
  for (reports::CaseResult& result : report.cases) {
    digest += hashOfId(result.id);
    result.expected.reset();
  }
  report.corpusSize = std::ssize(report.cases);
  report.corpusDigest = digestText(digest);
  report.shard = selection.shard();
  std::erase_if(report.cases, [&](const auto& result) { return !selection.takes(result.id); });
  return report;
}

int act(const Arguments& arguments, const Flags&, const Console& console) {
  return gate(arguments.gate, console,
              [&](const Selection& selection) { return selected(joinAll(arguments.paths), selection); });
}

}  // namespace

std::unique_ptr<Subcommand> mergeCommand() { return commandOf(act); }

}  // namespace assay
