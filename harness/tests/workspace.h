// A folder of its own for each test, in which the real program runs as a user would start it.
#pragma once

#include <array>
#include <csignal>
#include <filesystem>
#include <map>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/engines/shell.h"
#include "interpreter/value/error.h"
#include "interpreter/value/file.h"
#include "reports/json.h"

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

namespace assay {

using reports::CaseResult;
using reports::Status;

// A case that negates 1 and expects `want`.
inline std::string negation(std::string_view name, int want = -1, std::string_view op = "tf.Neg") {
  return concat("func.func @", name, "(%x: tensor<i32> {assay.input = dense<1> : tensor<i32>})\n",
                "    -> (tensor<i32> {assay.expect = dense<", want, "> : tensor<i32>}) {\n  %0 = \"", op,
                "\"(%x) : (tensor<i32>) -> tensor<i32>\n  return %0 : tensor<i32>\n}\n");
}

// A program that applies the op to 7 and `y`.
inline std::string binary(std::string_view op, int y, std::string_view attributes = "") {
  return concat("func.func @main() -> tensor<i32> attributes {", attributes, "} {\n",
                "  %x = arith.constant dense<7> : tensor<i32>\n  %y = arith.constant dense<", y, "> : tensor<i32>\n",
                "  %0 = \"", op, "\"(%x, %y) : (tensor<i32>, tensor<i32>) -> tensor<i32>\n",
                "  return %0 : tensor<i32>\n}\n");
}

class Workspace : public testing::Test {
 protected:
  Workspace() {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  }
  ~Workspace() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }
  std::string read(const std::string& name) const { return readFile(path(name)); }
  void write(const std::string& name, std::string_view text) const { writeFile(path(name), text); }

  // Returns the flag that allows it.
  std::string tool(const std::string& name, const std::string& script) const {
    write(name, "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions(path(name), std::filesystem::perms::owner_all);
    return concat(" --tool ", name, "=./", name);
  }

  pid_t start(const std::string& arguments) const {
    std::vector<std::string> words = splitWords(shellQuoted(kProgram.string()) + " " + arguments);
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    const pid_t process = fork();
    if (process != 0) return process;
    if (chdir(folder_.c_str()) != 0) _exit(127);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(creat(".out", 0600), STDOUT_FILENO);
    dup2(creat(".err", 0600), STDERR_FILENO);
    unsetenv("TEST_TOTAL_SHARDS");
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    const rlimit limit{largestFile, largestFile};
    setrlimit(RLIMIT_FSIZE, &limit);
    execv(argv[0], argv.data());
    _exit(127);
  }

  // The exit code, or minus the signal.
  int finish(pid_t process) {
    int status = 0;
    waitpid(process, &status, 0);
    out = read(".out");
    err = read(".err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  int assay(const std::string& arguments) { return finish(start(arguments)); }

  reports::Report report(const std::string& name = "report.json") const { return reports::reportFromJson(read(name)); }

  // Checks the text as a.mlir, which must be one case, and whose status must decide the exit code.
  CaseResult checkOne(const std::string& text, const std::string& flags = "") {
    write("a.mlir", text);
    const int code = assay("check a.mlir --report report.json " + flags);
    const std::vector<CaseResult> cases = report().cases;
    EXPECT_EQ(cases.size(), 1) << out;
    EXPECT_EQ(code, cases.at(0).status == Status::pass ? 0 : 1) << out << err;
    return cases.at(0);
  }

  std::string out;
  std::string err;
  std::map<std::string, std::string> environment;
  rlim_t largestFile = RLIM_INFINITY;

 private:
  static inline const std::filesystem::path kProgram =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("assay");
  std::string folder_ = testing::TempDir() + "assay-test-XXXXXX";
};

}  // namespace assay
