// assay-solver: runs the SMT-LIB script on its standard input. Debian has Z3 only as a shared library, which `assay`
// cannot link; and a process of its own can be held to limits of time and memory.
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include <sys/prctl.h>
#include <z3.h>

int main() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Z3_global_param_set("memory_max_size", "1024");  // in MiB
  std::ostringstream script;
  script << std::cin.rdbuf();
  Z3_context context = Z3_mk_context(Z3_mk_config());
  // Without a handler, an error is a line of the answer.
  Z3_set_error_handler(context, nullptr);
  std::cout << Z3_eval_smtlib2_string(context, script.str().c_str()) << std::flush;
  // Freeing Z3's terms one by one would only take time.
  std::_Exit(std::cout ? EXIT_SUCCESS : EXIT_FAILURE);
}
