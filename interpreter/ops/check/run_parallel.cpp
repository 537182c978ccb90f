// interpreter.run_parallel: runs a function in each process of a grid.
#include "interpreter/exec/registry.h"
#include "interpreter/ops/hlo/process_grid.h"

namespace assay {
namespace {

using Attributes = std::vector<ir::Attribute>;

std::vector<Routine> infeedSources(OpView& op) {
  const auto symbols = op.optionalAttr<Attributes>("infeed");
  verify(!symbols || !symbols->empty(), "`infeed` must name a function, or be left out");
  std::vector<Routine> sources;
  for (const ir::Attribute& symbol : symbols.value_or(Attributes())) {
    const Routine& source = sources.emplace_back(op.function(symbol));
    source.verifySignature("an infeed function", 0, 1);
    const Type& type = *source.resultTypes()[0];
    verify(type.form == Type::Form::tensor, "an infeed function must give a tensor, got ", type);
  }
  return sources;
}

// `programs` has a row for each replica and a column for each partition. The operands are the arguments of each process
// in turn, and so are the results.
Kernel runParallel(OpView& op) {
  const auto rows = op.attr<Attributes>("programs");
  const size_t partitions = rows.empty() ? 0 : rows[0].as<Attributes>().size();
  verify(partitions > 0, "`programs` names no function");
  std::vector<Routine> programs;
  Ints firstOperands{0};
  size_t resultCount = 0;
  for (const ir::Attribute& row : rows) {
    const auto symbols = row.as<Attributes>();
    verify(symbols.size() == partitions, "the rows of `programs` have ", partitions, " and ", symbols.size(),
           " functions");
    for (const ir::Attribute& symbol : symbols) {
      const Routine& program = programs.emplace_back(op.function(symbol));
      firstOperands.push_back(firstOperands.back() + std::ssize(program.argumentTypes()));
      resultCount += program.resultTypes().size();
    }
  }
  verify(std::cmp_equal(firstOperands.back(), op.operandCount()), "has ", counted(op.operandCount(), "operand"),
         ", but its programs take ", firstOperands.back());
  verify(resultCount == op.resultCount(), "has ", counted(op.resultCount(), "result"), ", but its programs give ",
         resultCount);

  return [=, replicas = std::ssize(rows), sources = infeedSources(op)](Context& context, const Tensors& operands) {
    hlo::ProcessGrid grid(replicas, std::ssize(programs) / replicas);
    for (const Routine& source : sources) grid.infeed.push_back(source(context, {})[0]);
    std::vector<Tensors> ofEach(programs.size());
    grid.run(context, [&](int64_t process) {
      Tensors arguments(operands.begin() + firstOperands[process], operands.begin() + firstOperands[process + 1]);
      ofEach[process] = programs[process](context, std::move(arguments));
    });
    Tensors results;
    for (const Tensors& values : ofEach) results.insert(results.end(), values.begin(), values.end());
    return results;
  };
}

}  // namespace

void addRunParallel(Registry& ops) { ops.add("interpreter.run_parallel", runParallel, Flow::forwarding); }

}  // namespace assay
