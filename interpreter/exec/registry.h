// The table of ops. One row is all that the rest of the program knows of an op.
#pragma once

#include <deque>
#include <functional>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include "interpreter/exec/facts.h"
#include "interpreter/exec/kernel.h"
#include "interpreter/exec/op_view.h"

namespace assay {

// Runs for each op before the program does: decodes the attributes and returns the kernel.
using Binder = std::function<Kernel(OpView&)>;

struct OpTraits {
  // The element types that the operand at `typedOperand` may be declared with. Others are ill-formed.
  TypeSet types = kAnyType;
  size_t typedOperand = 0;
  // Bit i is set if operand i arrives as a reference when it is one. Other references are read first.
  uint64_t references = 0;
};

struct OpRow {
  std::string name;
  Binder bind;  // none for a terminator that only hands its operands back
  OpTraits traits;
  OpFacts facts;
};

// What a dialect does to whole functions. Any of these may be null.
struct FunctionHooks {
  // Whether the module supplies an argument of the entry itself, so that a run takes no input for it.
  bool (*binds)(ir::Function entry, size_t argument) = nullptr;
  // Runs first in every run, and turns its inputs into the entry's arguments.
  void (*beforeEntry)(Program& program, Context& context, ir::Function entry, Tensors& inputs) = nullptr;
  // Runs once a function is laid out, before any of its ops is bound.
  void (*afterLayOut)(FunctionCode& code) = nullptr;
};

class Registry {
 public:
  // While this lives, every op that is added has these facts beside its own.
  class Shared {
   public:
    Shared(Registry& ops, const OpFacts& facts);
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;
    ~Shared();

   private:
    Registry& ops_;
    OpFacts outer_;
  };

  // `definition` is a binder, or the kernel itself if the op has no attributes to read.
  template <class Definition>
  void add(std::string name, Definition definition, OpTraits traits = {}, const OpFacts& facts = {}) {
    if constexpr (std::is_convertible_v<Definition, Kernel (*)(OpView&)>) {
      addRow({std::move(name), static_cast<Kernel (*)(OpView&)>(definition), traits, facts});
    } else if constexpr (std::is_invocable_v<const Definition&, OpView&>) {
      addRow({std::move(name), std::move(definition), traits, facts});
    } else {
      addRow({std::move(name), always(std::move(definition)), traits, facts});
    }
  }
  template <class Definition>
  void add(std::string name, Definition definition, const OpFacts& facts) {
    add(std::move(name), std::move(definition), OpTraits(), facts);
  }
  void addTerminator(std::string name);
  void addRow(OpRow row);
  // Calls `add` once an op of these dialects, which blanks separate, is looked up. It must add no others, and no hooks.
  void addLater(std::string_view dialects, void (*add)(Registry&));

  // Attributes that no op of a dialect depends on unless it reads them. In every dialect those whose name starts with
  // an underscore or has a dot are such.
  void ignoreAttributes(std::string dialect, bool (*isIrrelevant)(const ir::Attribute&));
  bool isIrrelevant(std::string_view dialect, const ir::Attribute& attribute) const;

  void addHooks(FunctionHooks hooks) { hooks_.push_back(hooks); }
  std::span<const FunctionHooks> hooks() const { return hooks_; }

  const OpRow* find(std::string_view name) const;
  std::vector<std::reference_wrapper<const OpRow>> rows() const;

 private:
  class Later;

  const Registry* partFor(std::string_view dialect) const;
  static Binder always(Kernel kernel);

  OpFacts shared_;
  std::deque<OpRow> rows_;
  llvm::DenseMap<llvm::StringRef, const OpRow*> byName_;
  std::vector<std::pair<std::string_view, std::shared_ptr<Later>>> later_;  // by dialect
  std::vector<std::pair<std::string, bool (*)(const ir::Attribute&)>> irrelevant_;
  std::vector<FunctionHooks> hooks_;
};

}  // namespace assay
