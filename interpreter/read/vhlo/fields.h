// The fields of one attribute, type or set of properties in bytecode, read in turn.
#pragma once

#include <mlir/Bytecode/BytecodeImplementation.h>

#include "interpreter/ir/context.h"

namespace assay::ir {

class Fields {
 public:
  // What `decode` makes of the fields, or a null value. No exception may pass through MLIR's frames, so an Error is
  // left in the context.
  template <class Result>
  static Result decoded(mlir::DialectBytecodeReader& reader, Result (*decode)(Fields&)) {
    Fields fields(reader);
    try {
      return decode(fields);
    } catch (const Unread&) {
      return {};
    } catch (...) {
      fields.keepError();
      return {};
    }
  }

  mlir::MLIRContext* context() const { return reader_.getContext(); }

  uint64_t number() { return read(&Reader::readVarInt); }
  int64_t integer() { return read(&Reader::readSignedVarInt); }
  bool boolean() { return read(&Reader::readBool); }
  llvm::StringRef string() { return read(&Reader::readString); }
  llvm::ArrayRef<char> bytes() { return read(&Reader::readBlob); }
  mlir::Type type() { return read<mlir::Type>(&Reader::readType); }
  mlir::Attribute attribute() { return read<mlir::Attribute>(&Reader::readAttribute); }
  mlir::Attribute optionalAttribute() { return read<mlir::Attribute>(&Reader::readOptionalAttribute); }
  llvm::APInt bits(unsigned width) { return held(reader_.readAPIntWithKnownWidth(width)); }
  llvm::APFloat real(const llvm::fltSemantics& format) { return held(reader_.readAPFloatWithKnownSemantics(format)); }
  double f64() { return real(llvm::APFloat::IEEEdouble()).convertToDouble(); }

  // The count is not trusted with memory.
  template <class Read>
  auto list(Read readOne) {
    std::vector<std::invoke_result_t<Read, Fields&>> items;
    for (uint64_t count = number(); count > 0; --count) items.push_back(std::invoke(readOne, *this));
    return items;
  }
  Ints integers() { return list(&Fields::integer); }

 private:
  using Reader = mlir::DialectBytecodeReader;
  // MLIR has reported why, or has put off a nested value and will ask again.
  struct Unread : std::exception {};

  explicit Fields(Reader& reader) : reader_(reader) {}

  void keepError() const;

  template <class T>
  T read(mlir::LogicalResult (Reader::*method)(T&)) {
    T value{};
    if (failed((reader_.*method)(value))) throw Unread();
    return value;
  }

  template <class T>
  static T held(mlir::FailureOr<T> value) {
    if (failed(value)) throw Unread();
    return std::move(*value);
  }

  Reader& reader_;
};

// Each starts with a code for its kind.
mlir::Type vhloType(Fields& fields);
mlir::Attribute vhloAttribute(Fields& fields);
mlir::Type stablehloType(Fields& fields);
mlir::Attribute stablehloAttribute(Fields& fields);
mlir::Attribute chloAttribute(Fields& fields);
mlir::Attribute sdyAttribute(Fields& fields);

}  // namespace assay::ir
