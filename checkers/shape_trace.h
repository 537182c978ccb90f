// Records the shapes that a run's values really had, beside their declared types.
#pragma once

#include <unordered_map>

#include "interpreter/exec/context.h"
#include "interpreter/ir/module.h"

namespace assay {

struct ValueTrace {
  ir::Op op;         // that defines the value, or owns its block
  std::string role;  // "result" or "argument"
  size_t position = 0;
  std::string declared;
  std::string seen;     // such as tensor<1..4x2xf32>, with alternatives where rank or element type varied
  std::string tighter;  // a type that fits all that was seen and says more than the declared one; or empty
  // For each rank and element type that was seen, the least and the greatest extent of each dimension.
  std::vector<std::pair<Shape, Shape>> ranges;
  int64_t count = 0;
  bool contradicted = false;
};

class ShapeTracer : public Observer {
 public:
  void onValue(ir::Value value, const Tensor& tensor) override;

  // In the order first seen. Tokens and control edges are left out.
  std::vector<ValueTrace> traces() const;
  // The module in generic form, with each op's traces as a comment.
  std::string annotate(const ir::Module& module) const;

 private:
  struct Range {
    ElementType element;
    Shape least;
    Shape greatest;
  };
  struct Record {
    ir::Value value;
    std::vector<Range> ranges;
    int64_t count = 0;
    bool contradicted = false;
  };

  static ValueTrace summarize(const Record& record);

  std::vector<Record> records_;
  std::unordered_map<void*, size_t> positions_;
};

}  // namespace assay
