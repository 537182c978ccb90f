// vector.print, which writes what its lowering to MLIR's runner utilities does.
#include <map>

#include "interpreter/exec/printout.h"
#include "interpreter/exec/registry.h"
#include "interpreter/ir/terms.h"

namespace assay {
namespace {

// An index is printed as unsigned, and a signless integer of more than one bit as signed.
void addLanes(Printout& out, const Tensor& x, std::span<const int64_t> shape, int64_t& next) {
  if (shape.empty()) {
    const bool isSigned = x.type().is(kSigned) && x.type() != dtype::index;
    return x.type().is(kReal) ? out.addReal(x, next++) : out.addInteger(x, next++, isSigned);
  }
  for (int64_t i = 0; i < shape[0]; ++i) {
    out.addText(i == 0 ? "( " : ", ");
    addLanes(out, x, shape.subspan(1), next);
  }
  out.addText(" )");
}

std::string ending(OpView& op) {
  static const std::map<std::string_view, std::string> kPunctuation{
      {"no_punctuation", ""}, {"newline", "\n"}, {"comma", ", "}, {"open", "( "}, {"close", " )"}};
  const ir::Attribute punctuation = op.find("punctuation");
  if (const ir::Attribute literal = op.find("stringLiteral")) {
    const auto text = literal.as<std::string>();
    return text.substr(0, text.find('\0'));
  }
  if (!punctuation) return "\n";
  const ir::Terms name = ir::bodyOf(punctuation);
  const auto found = name.size() == 1 ? kPunctuation.find(name[0].text) : kPunctuation.end();
  verify(found != kPunctuation.end(), punctuation.text(), " is no punctuation");
  return found->second;
}

Kernel print(OpView& op) {
  const bool isVector = op.operandCount() > 0 && op.operandType(0).form == Type::Form::vector;
  return [isVector, ending = ending(op)](Context& context, const Tensor* x) {
    Printout out;
    int64_t next = 0;
    if (x != nullptr) addLanes(out, *x, isVector && x->rank() == 0 ? Shape{1} : x->shape(), next);
    out.addText(ending);
    out.send(context);
  };
}

}  // namespace

void addVectorPrint(Registry& ops) {
  ops.add("vector.print", print, {.types = kBoolean | kInteger | kReal},
          Flow::forwarding | Fact::effects | Fact::printsValues);
}

}  // namespace assay
