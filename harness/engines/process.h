// A program that is talked to in lines, on its standard input and output.
#pragma once

#include <string>
#include <vector>

#include "harness/engines/child.h"
#include "interpreter/exec/context.h"

namespace assay {

class LineProcess {
 public:
  // Its standard error is appended to the file `log`. It ends with this object or with this process.
  LineProcess(std::vector<std::string> command, std::string log);
  LineProcess(const LineProcess&) = delete;
  LineProcess& operator=(const LineProcess&) = delete;
  ~LineProcess();

  void writeLine(const std::string& line);

  // Raises a limit error if no line comes in time, and an internal one if the program ends first. Their messages are
  // predicates, such as "exited with 1", followed by the last lines of the log.
  std::string readLine(const RunOptions& options);

  // What has come and has not been read, without waiting for more.
  std::string unread();

 private:
  std::string lastWords() const;
  // Returns whether anything came.
  bool receive();

  std::string log_;
  Child child_;
  std::string received_;
};

}  // namespace assay
