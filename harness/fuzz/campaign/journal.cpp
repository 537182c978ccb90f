#include "harness/fuzz/campaign/journal.h"

#include <filesystem>

#include <nlohmann/json.hpp>

namespace assay::fuzz {
namespace {

using Json = nlohmann::json;

// `field(name, member)` for each member that is stored.
void eachFieldOfOutcome(auto& outcome, auto field) {
  field("seed", outcome.seed);
  field("fate", outcome.fate);
  field("shortened", outcome.isShortened);
  field("unchanged", outcome.isUnchanged);
  field("accepted", outcome.lesson.refusals.accepted);
  field("refused", outcome.lesson.refusals.refused);
  field("changes", outcome.lesson.changes);
  field("drawn", outcome.lesson.drawn);
  field("guilty", outcome.lesson.guilty);
  field("kept", outcome.lesson.program);
}

void eachFieldOfGroup(auto& group, auto field) {
  field("kind", group.kind);
  field("special", group.needsSpecial);
  field("pass", group.pass);
  field("message", group.message);
  field("ops", group.ops);
  field("detail", group.detail);
  field("file", group.file);
  field("known", group.isKnown);
}

auto storingIn(Json& object) {
  return [&]<class T>(const char* name, const T& member) {
    if (member != T()) object[name] = member;
  };
}

auto readingFrom(const Json& object) {
  return [&]<class T>(const char* name, T& member) { member = object.value(name, T()); };
}

std::string lineOf(const Json& object) { return object.dump(-1, ' ', false, Json::error_handler_t::replace); }

Journal::Entry entryOf(const Json& object) {
  Journal::Entry entry;
  eachFieldOfOutcome(entry.outcome, readingFrom(object));
  if (object.contains("group")) eachFieldOfGroup(entry.group.emplace(), readingFrom(object["group"]));
  return entry;
}

// Returns the size of its whole lines. A kill may have cut the last one short.
std::streamoff replayFile(const std::string& path, const std::string& heading,
                          const std::function<void(Journal::Entry)>& replay) {
  std::ifstream file(path);
  std::streamoff size = 0;
  int number = 0;
  for (std::string line; std::getline(file, line) && !file.eof(); size = file.tellg()) {
    const auto refuse = [&](const std::string& why) {
      throw Error(ErrorKind::invalid, "--resume: " + why, {path, number});
    };
    if (++number == 1) {
      if (line != heading) refuse("the campaign had another release or other flags: " + line);
      continue;
    }
    Journal::Entry entry;
    try {
      entry = entryOf(Json::parse(line));
    } catch (const Json::exception&) {
      refuse("this line is damaged");
    }
    if (entry.outcome.fate > Fate::fault || (entry.group && entry.group->kind > FindingKind::test))
      refuse("this line is damaged");
    replay(std::move(entry));
  }
  return size;
}

}  // namespace

Journal::Journal(const CampaignOptions& options, const std::function<void(Entry)>& replay)
    : path_(concat(options.outputDir, "/journal-", options.shard.index, "-of-", options.shard.count, ".jsonl")) {
  const std::string heading = lineOf({{"assay", ASSAY_VERSION}, {"flags", options.settings}});
  const std::streamoff size = options.resumes ? replayFile(path_, heading, replay) : 0;
  file_.open(path_, std::ios::app);
  std::error_code code;
  std::filesystem::resize_file(path_, size, code);
  verify(!code, "cannot write ", path_, ": ", code.message());
  if (size == 0) writeLine(heading);
}

void Journal::add(const Outcome& outcome, const Group* group) {
  Json object = Json::object();
  eachFieldOfOutcome(outcome, storingIn(object));
  if (group != nullptr) eachFieldOfGroup(*group, storingIn(object["group"]));
  writeLine(lineOf(object));
}

void Journal::writeLine(const std::string& line) {
  file_ << line << '\n' << std::flush;
  verify(file_.good(), "cannot write ", path_);
}

}  // namespace assay::fuzz
