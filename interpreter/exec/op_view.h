// What a binder sees of an op. It notes which attributes are read: any other makes the op unsupported, unless it is
// ignored here or by its dialect's rule.
#pragma once

#include <optional>

#include "interpreter/exec/routine.h"

namespace assay {

class Program;
struct Step;

class OpView {
 public:
  OpView(Program& program, Step& step);

  ir::Op op() const;
  std::string_view name() const { return op().name(); }

  // Declared types, which outlive the kernel. An index that the op lacks is ill-formed.
  size_t operandCount() const;
  size_t resultCount() const;
  const Type& operandType(size_t index) const;
  const Type& resultType(size_t index = 0) const;

  // Absent if the op does not have it. ir/attribute.h lists the types that an attribute can be read as.
  ir::Attribute find(std::string_view name);
  template <class T>
  T attr(std::string_view name) {
    return find(name).as<T>();
  }
  template <class T>
  T attr(std::string_view name, T fallback) {
    const ir::Attribute attribute = find(name);
    return attribute ? attribute.as<T>() : std::move(fallback);
  }
  int64_t attr(std::string_view name, int fallback) { return attr<int64_t>(name, fallback); }
  std::string attr(std::string_view name, const char* fallback) { return attr<std::string>(name, fallback); }
  template <class T>
  std::optional<T> optionalAttr(std::string_view name) {
    const ir::Attribute attribute = find(name);
    return attribute ? std::optional<T>(attribute.as<T>()) : std::nullopt;
  }
  // The position of a string or enum attribute among `cases`; ill-formed if it is none of them. Without a fallback
  // the attribute is required.
  size_t choice(std::string_view name, std::initializer_list<std::string_view> cases, std::string_view fallback = {});

  // These attributes cannot change the results.
  void ignore(std::initializer_list<std::string_view> names);

  // The function that an attribute names. One without a body is unsupported when called.
  Routine function(std::string_view attributeName) { return function(find(attributeName)); }
  Routine function(const ir::Attribute& symbol) const;
  Routine function(ir::Function callee) const;
  size_t regionCount() const;
  Routine region(size_t index);

  // For the executor, and for ops that schedule their region's steps themselves.
  Program& program() const { return program_; }
  Step& step() const { return step_; }
  std::vector<ir::Attribute> unreadAttributes() const;
  bool readRegions() const { return readRegions_; }

 private:
  Program& program_;
  Step& step_;
  std::vector<ir::Attribute> attributes_;
  std::vector<bool> read_;
  bool readRegions_ = false;
};

}  // namespace assay
