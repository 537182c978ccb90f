// Drawn pipelines, triage, and campaigns that are split or stopped.
#include "harness/tests/workspace.h"

namespace assay {
namespace {

class Campaign : public Workspace {
 protected:
  Campaign() {
    tool("opt", R"sh(script=
for pass; do
  case $pass in
    --version) echo 'opt 7.1'; exit;;
    --wrong) script="$script s/arith.maxsi/arith.minsi/;";;
    --commute) script="$script s/\(arith.[a-z]*ori\"\)(\(%[a-z0-9]*\), \(%[a-z0-9]*\))/\1(\3, \2)/;";;
    --idle) ;;
    *) echo "no pass $pass" >&2; exit 1;;
  esac
done
sed "$script")sh");
    write("passes.txt", "\xEF\xBB\xBF# Of ./opt.\r\n--wrong\r\n\r\n--commute\r\n| --idle\r\n");
  }

  int fuzz(const std::string& flags) {
    return assay("fuzz --dialect arith --type i32 --pass ./opt --draw passes.txt --output-dir found " + flags);
  }

  std::string firstFile() const { return out.substr(0, out.find(':')); }
};

TEST_F(Campaign, BlamesOnePassOfAPipelineAndReportsIt) {
  EXPECT_EQ(fuzz("--count 60"), 1) << err;
  EXPECT_CONTAINS(out, ".mlir: --wrong: wrong value in arith.maxsi\n");
  EXPECT_EQ(out.find("--commute"), std::string::npos) << out;
  EXPECT_CONTAINS(out, "left unchanged by the drawn passes");
  EXPECT_CONTAINS(read(firstFile()), "// Pass: --wrong\n");
  const std::string folder = concat("found/reports/", std::filesystem::path(firstFile()).stem().string());
  for (const char* part : {"arith.maxsi", "opt 7.1", "before:", "after:", "./opt --wrong <"})
    EXPECT_CONTAINS(read(folder + "/README.md"), part);
  EXPECT_EQ(read(folder + "/program.mlir").find("assay"), std::string::npos);
  tool("show", concat("sh ", folder, "/show.sh | grep -q arith.minsi && cat"));
  write("a.mlir", negation("main"));
  EXPECT_EQ(assay("diff a.mlir --pass ./show"), 0) << err;
}

TEST_F(Campaign, BlamesOneOfSeveralFixedPasses) {
  EXPECT_EQ(assay("fuzz --dialect arith --type i32 --pass cat --pass './opt --wrong' --count 30 --output-dir found"), 1)
      << err;
  EXPECT_CONTAINS(out, ".mlir: ./opt --wrong: wrong value in arith.maxsi\n");
}

TEST_F(Campaign, RecognisesWhatAnEarlierOneFound) {
  EXPECT_EQ(fuzz("--count 60"), 1) << err;
  std::filesystem::rename(path("found/reduced"), path("known"));
  EXPECT_EQ(fuzz("--count 300 --seed 500 --known known"), 1) << err;
  EXPECT_CONTAINS(out, "::@main: known: --wrong: wrong value in arith.maxsi\n");
  EXPECT_FALSE(exists("found/reduced")) << out;
}

TEST_F(Campaign, NeitherThreadsNorStopsChangeIt) {
  EXPECT_EQ(fuzz("--evolve --count 130 --threads 1"), 1) << err;
  const std::string whole = out;
  const std::string journal = read("found/journal-1-of-1.jsonl");
  EXPECT_CONTAINS(whole, "kept for a new kind of change");
  EXPECT_EQ(fuzz("--evolve --count 130 --threads 3"), 1) << err;
  EXPECT_EQ(read("found/journal-1-of-1.jsonl"), journal);
  // As a kill leaves it, in the middle of a line.
  write("found/journal-1-of-1.jsonl", journal.substr(0, journal.find(R"("seed":77)")));
  EXPECT_EQ(fuzz("--evolve --count 130 --resume"), 1) << err;
  EXPECT_EQ(out, whole);
  EXPECT_EQ(read("found/journal-1-of-1.jsonl"), journal);
}

TEST_F(Campaign, ResumesOnlyWhatItCanTrust) {
  EXPECT_EQ(fuzz("--count 2"), 0) << err;
  const std::string journal = read("found/journal-1-of-1.jsonl");
  EXPECT_EQ(fuzz("--count 4 --resume --seed 9"), 2);
  EXPECT_CONTAINS(err, "other flags");
  EXPECT_EQ(read("found/journal-1-of-1.jsonl"), journal);
  write("found/journal-1-of-1.jsonl", journal + "{\"fate\": 9}\n");
  EXPECT_EQ(fuzz("--count 4 --resume"), 2);
  EXPECT_CONTAINS(err, "journal-1-of-1.jsonl:4");
}

TEST_F(Campaign, ShardsDivideTheSeeds) {
  tool("brittle", "if grep -q func; then echo no functions >&2; exit 1; fi");
  const std::string command =
      "fuzz --dialect scf --pass ./brittle --seed 10 --count 5 --max-trials 1 --output-dir found --shard ";
  EXPECT_EQ(assay(command + "1/2"), 1) << err;
  EXPECT_CONTAINS(out, "3 programs: 10 12 14\n");
  EXPECT_EQ(assay(command + "2/2"), 1) << err;
  EXPECT_CONTAINS(out, "2 programs: 11 13\n");
}

TEST_F(Campaign, AMisspeltPassIsNoFinding) {
  write("passes.txt", "--wrung\n");
  EXPECT_EQ(fuzz(""), 2);
  EXPECT_CONTAINS(err, "no pass --wrung");
  write("passes.txt", "# None.\n");
  EXPECT_EQ(fuzz(""), 2);
  EXPECT_CONTAINS(err, "names no pass");
}

}  // namespace
}  // namespace assay
