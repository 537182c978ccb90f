// Whole runs: shards, and what is left when something around the run goes wrong.
#include "harness/suite/workers/pool.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <set>
#include <sstream>
#include <thread>

#include "harness/tests/workspace.h"

namespace assay {
namespace {

class Shards : public Workspace {
 protected:
  void writeCorpus(int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += negation(concat("f", i));
    write("a.mlir", text);
  }

  // Writes I.json.
  std::set<std::string> runShard(int index, int count) {
    EXPECT_EQ(assay(concat("check a.mlir --shard ", index, "/", count, " --report ", index, ".json")), 0) << err;
    return idsIn(concat(index, ".json"));
  }

  std::set<std::string> idsIn(const std::string& name) {
    std::set<std::string> ids;
    for (const CaseResult& result : report(name).cases) ids.insert(result.id);
    return ids;
  }
};

class Isolation : public Workspace {
 protected:
  // The case in the middle starts the tool `odd`.
  Isolation() {
    write("cases/a.mlir", negation("f"));
    write("cases/b.mlir", "// RUN: odd");
    write("cases/c.mlir", negation("f"));
  }

  void expectStatuses(const std::vector<Status>& statuses) {
    std::vector<Status> found;
    for (const CaseResult& result : report().cases) found.push_back(result.status);
    EXPECT_EQ(found, statuses) << out << err;
  }

  static bool eventually(const std::function<bool()>& condition) {
    for (int i = 0; i < 3000 && !condition(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return condition();
  }

  // A zombie has no program.
  bool toolHasEnded() const {
    std::error_code code;
    return !std::filesystem::exists(concat("/proc/", std::stoi(read("pid")), "/exe"), code);
  }

  static constexpr const char* kCheck = "check cases -j 1 --report report.json";
  static constexpr const char* kHang = "echo $$ > pid.new; mv pid.new pid; exec sleep 600";
};

class Helpers : public Workspace {
 protected:
  // Each case is a request, which the backend answers slowly, and notes its process for.
  Helpers() {
    std::string text;
    for (int i = 0; i < 40; ++i) text += negation(concat("f", i));
    write("a.mlir", text);
  }

  std::vector<std::pair<std::string, Status>> verdicts(const std::string& alsoDoes, int workers) {
    write("workers", "");
    tool("slow",
         concat(R"(echo '{"protocol": 1}'; while read -r line; do echo $PPID >> workers; sleep 0.01; )", alsoDoes,
                R"(echo "$line" | sed 's/.*\("request_id":[0-9]*\).*/{\1, "status": "unsupported"}/'; done)"));
    assay(concat("check a.mlir --backend ./slow --report report.json -j ", workers));
    std::vector<std::pair<std::string, Status>> found;
    for (const CaseResult& result : report().cases) found.emplace_back(result.id, result.status);
    EXPECT_EQ(report().corpusSize, 40);
    return found;
  }

  size_t workersSeen() const {
    std::istringstream lines(read("workers"));
    return std::set(std::istream_iterator<int>(lines), {}).size();
  }
};

TEST_F(Helpers, ShareOneFileAndChangeNoResult) {
  const auto alone = verdicts("", 1);
  EXPECT_EQ(workersSeen(), 1);
  EXPECT_EQ(verdicts("", 3), alone);
  EXPECT_GT(workersSeen(), 1);
}

TEST_F(Helpers, LoseNoCaseWhenOneDies) {
  const auto alone = verdicts("", 1);
  EXPECT_EQ(verdicts("[ $PPID = $(head -n 1 workers) ] || ! mkdir killed 2>/dev/null || kill -9 $PPID; ", 2), alone);
  EXPECT_TRUE(exists("killed"));
}

TEST_F(Shards, DivideTheCorpusAndKeepTheirCasesAsItGrows) {
  writeCorpus(30);
  const std::vector before{runShard(1, 3), runShard(2, 3), runShard(3, 3)};
  EXPECT_EQ(before[0].size() + before[1].size() + before[2].size(), 30);
  EXPECT_EQ(assay("merge 3.json 1.json 2.json --report report.json"), 0);
  EXPECT_EQ(idsIn("report.json").size(), 30);
  writeCorpus(45);
  for (int i = 0; i < 3; ++i) {
    EXPECT_FALSE(before[i].empty());
    EXPECT_TRUE(std::ranges::includes(runShard(i + 1, 3), before[i]));
  }
}

TEST_F(Shards, AnEmptyOneSucceedsAndAFailureSurvivesTheMerge) {
  write("a.mlir", negation("f", 0));
  EXPECT_EQ(assay("check a.mlir --shard 1/2 --report 1.json") + assay("check a.mlir --shard 2/2 --report 2.json"), 1);
  EXPECT_EQ(assay("merge 1.json 2.json"), 1);
  EXPECT_CONTAINS(out, "got -1, want 0");
  write("baseline", "fail a.mlir::@f\n");
  for (const char* command : {"check a.mlir --shard 1/2", "check a.mlir --shard 2/2"})
    EXPECT_EQ(assay(concat(command, " --baseline baseline")), 0) << out;
  for (const char* shard : {"0/2", "3/2", "1"}) EXPECT_EQ(assay(concat("check a.mlir --shard ", shard)), 2);
}

TEST_F(Shards, MergeRefusesWhatIsNotOneWholeRun) {
  const auto expectRefusal = [&](const std::string& reports, const std::string& cause) {
    EXPECT_EQ(assay("merge --report merged.json " + reports), 2);
    EXPECT_CONTAINS(err, cause);
    EXPECT_FALSE(exists("merged.json"));
  };
  writeCorpus(10);
  runShard(1, 2);
  runShard(2, 2);
  runShard(3, 3);
  assay("check a.mlir --report whole.json");
  write("cut.json", read("2.json").substr(0, 300));
  expectRefusal("1.json", "shard 2/2 is missing");
  expectRefusal("1.json 2.json 1.json", "overlaps");
  expectRefusal("whole.json whole.json", "overlap");
  expectRefusal("1.json 2.json 3.json", "not sharded as");
  expectRefusal("1.json cut.json", "not a report");
  writeCorpus(11);
  runShard(2, 2);
  expectRefusal("1.json 2.json", "a shard of other cases");
}

TEST_F(Shards, FollowBazelsVariables) {
  writeCorpus(20);
  const std::set<std::string> second = runShard(2, 3);
  environment = {{"TEST_TOTAL_SHARDS", "3"}, {"TEST_SHARD_INDEX", "1"}, {"TEST_SHARD_STATUS_FILE", "sign"}};
  EXPECT_EQ(assay("check a.mlir --report report.json"), 0);
  EXPECT_EQ(idsIn("report.json"), second);
  EXPECT_TRUE(exists("sign"));
  environment["TEST_SHARD_INDEX"] = "3";
  EXPECT_EQ(assay("check a.mlir"), 2);
}

TEST_F(Isolation, AKilledWorkerCostsOneCase) {
  EXPECT_EQ(assay(kCheck + tool("odd", "kill -KILL $PPID")), 1);
  expectStatuses({Status::pass, Status::crash, Status::pass});
  EXPECT_EQ(report().cases.at(1).reason, "the worker died: Killed");
}

TEST(Pool, GoesOnWithTheFileThatAWorkerDiedIn) {
  const auto find = [](const std::string& path, const CaseOptions&, const CaseSink& sink) {
    for (int i = 0; i < 5; ++i) {
      sink({concat(path, i), path, 1, [i](CaseResult&) {
              if (i % 2 == 1) raise(SIGKILL);
            }});
    }
  };
  reports::Report report;
  runJob({.paths = {{"a", "a"}, {"b", "b"}}, .find = find, .workers = 2, .maxMemoryBytes = 1 << 30}, report,
         [](size_t) {});
  ASSERT_EQ(report.cases.size(), 10);
  for (size_t i = 0; i < 10; ++i) EXPECT_EQ(report.cases[i].status, i % 5 % 2 == 1 ? Status::crash : Status::pass) << i;
}

TEST_F(Isolation, AHungToolCostsOneCaseAndIsEnded) {
  EXPECT_EQ(assay(kCheck + tool("odd", kHang) + " --timeout 1"), 1);
  expectStatuses({Status::pass, Status::limit, Status::pass});
  EXPECT_CONTAINS(report().cases.at(1).reason, "--timeout");
  EXPECT_TRUE(eventually([&] { return toolHasEnded(); }));
}

TEST_F(Isolation, ACaseThatNeedsTooMuchMemoryIsALimit) {
  write("cases/b.mlir", R"(func.func @f() attributes {assay.error} {
    %shape = arith.constant dense<1000000000> : tensor<1xi32>
    %one = arith.constant dense<1> : tensor<i8>
    %0 = "tf.Fill"(%shape, %one) : (tensor<1xi32>, tensor<i8>) -> tensor<?xi8>
    return
  })");
  EXPECT_EQ(assay(concat(kCheck, " --max-memory-bytes 100000000")), 1);
  expectStatuses({Status::pass, Status::limit, Status::pass});
}

TEST_F(Isolation, AnInterruptLeavesAPartialReportAndTheBaseline) {
  write("baseline", "fail cases/c.mlir::@f\n");
  const pid_t process = start(kCheck + tool("odd", kHang) + " --junit junit.xml --baseline baseline --update-baseline");
  EXPECT_TRUE(eventually([&] { return exists("pid"); }));
  kill(process, SIGINT);
  EXPECT_EQ(finish(process), 130);
  EXPECT_TRUE(report().partial);
  expectStatuses({Status::pass});
  EXPECT_CONTAINS(out, "partial");
  EXPECT_CONTAINS(read("junit.xml"), "the report is partial");
  EXPECT_EQ(read("baseline"), "fail cases/c.mlir::@f\n");
  EXPECT_TRUE(eventually([&] { return toolHasEnded(); }));
  EXPECT_EQ(assay("merge report.json"), 2);
}

TEST_F(Isolation, AFullDiskIsAnErrorAndTheOtherReportsAreWritten) {
  EXPECT_EQ(assay("check cases --report /dev/full --junit junit.xml"), 2);
  EXPECT_EQ(err, "/dev/full: error: cannot write: No space left on device\n");
  EXPECT_CONTAINS(out, "3 cases: 2 pass, 1 skipped");
  EXPECT_CONTAINS(read("junit.xml"), "</testsuites>");
}

TEST_F(Isolation, AWriteThatIsCutShortLeavesTheOldReport) {
  write("reports/page.html", "old");
  largestFile = 2000;
  EXPECT_EQ(assay("check cases --html reports/page.html"), 2);
  EXPECT_EQ(err, "reports/page.html: error: cannot write: File too large\n");
  EXPECT_EQ(read("reports/page.html"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("reports")), {}), 1);
}

}  // namespace
}  // namespace assay
