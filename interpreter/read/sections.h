// The frame of MLIR's bytecode: its header, its sections and the numbers in them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <llvm/ADT/StringRef.h>

namespace assay::ir {

// Raises an error where it would leave its bytes.
struct ByteReader {
  llvm::StringRef take(uint64_t size);
  uint8_t byte() { return take(1).bytes_begin()[0]; }
  uint64_t number();
  // Of items that each take a byte at least. Its lowest bits may be flags.
  uint64_t count(int flags = 0);
  std::pair<uint8_t, llvm::StringRef> section(const char* fileStart);

  llvm::StringRef rest;
};

struct Sections {
  enum Id : uint8_t { strings = 0, dialects = 1, values = 2, offsets = 3, ops = 4, properties = 8 };

  explicit Sections(llvm::StringRef bytecode);

  // MLIR's reader makes room for whatever a count says, and writes wherever some counts and indices point. This refuses
  // those that it can check, and makes the rest harmless in `copy`, which has the same bytes.
  void screen(char* copy) const;

  const char* start;
  uint64_t version;
  std::array<llvm::StringRef, properties + 1> contents;
  std::vector<llvm::StringRef> dialectNames;
  // Those whose definitions the writer had. Their properties are in an encoding of their own, which MLIR misreads as
  // one attribute if it lacks the definition. None in bytecode from before there were properties.
  std::vector<std::string> opsKnownToWriter;
};

}  // namespace assay::ir
