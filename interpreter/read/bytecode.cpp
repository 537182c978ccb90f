// Reads MLIR's bytecode, and what it says of the tool that wrote it.
#include <bit>
#include <cstring>
#include <set>
#include <utility>
#include <vector>

#include <llvm/Support/MemoryBuffer.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/IR/AsmState.h>

#include "interpreter/read/foreign.h"
#include "interpreter/read/node_names.h"
#include "interpreter/read/reader.h"

namespace assay::ir {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr uint64_t kFirstVersionWithProperties = 5;
constexpr uint8_t kStringSection = 0;
constexpr uint8_t kDialectSection = 1;

struct Reader {
  llvm::StringRef take(uint64_t size) {
    verify(size <= rest.size(), "the bytecode is cut short");
    return std::exchange(rest, rest.drop_front(size)).take_front(size);
  }

  // The trailing zeros of the first byte count the bytes that follow it.
  uint64_t number() {
    const uint8_t first = take(1).bytes_begin()[0];
    const int more = std::countr_zero(first);
    uint64_t high = 0;
    std::memcpy(&high, take(more).data(), more);
    return more == 8 ? high : (high << 8 | first) >> (more + 1);
  }

  std::pair<uint8_t, llvm::StringRef> section(const char* fileStart) {
    const uint8_t id = take(1).bytes_begin()[0];
    const uint64_t size = number();
    if (const uint64_t alignment = id >> 7 != 0 ? number() : 0) take(-(rest.data() - fileStart) & (alignment - 1));
    return {id & 0x7F, take(size)};
  }

  llvm::StringRef rest;
};

// The sizes come first, from the last string's backwards. Each string ends with a zero.
std::vector<llvm::StringRef> readStrings(Reader reader) {
  std::vector<llvm::StringRef> strings;
  llvm::StringRef data = reader.rest;
  for (uint64_t count = reader.number(); count > 0; --count) {
    const uint64_t size = reader.number();
    verify(size > 0 && size <= data.size(), "a string leaves its section");
    strings.push_back(data.take_back(size).drop_back());
    data = data.drop_back(size);
  }
  return {strings.rbegin(), strings.rend()};
}

template <class T>
const T& entry(const std::vector<T>& table, uint64_t index) {
  verify(index < table.size(), "an index leaves its table");
  return table[index];
}

// The ops whose definitions the writer had. Their properties are in an encoding of their own, which MLIR misreads as
// one attribute if it lacks the definition. None if the bytecode is damaged, or from before there were properties.
std::set<std::string, std::less<>> opsKnownToWriter(std::string_view bytecode) try {
  Reader file{bytecode};
  file.take(4);
  if (file.number() < kFirstVersionWithProperties) return {};
  file.rest = file.rest.split('\0').second;  // past the producer's name
  std::vector<llvm::StringRef> strings;
  Reader names;
  while (!file.rest.empty()) {
    const auto [id, contents] = file.section(bytecode.begin());
    if (id == kStringSection) strings = readStrings({contents});
    if (id == kDialectSection) names.rest = contents;
  }

  // The lowest bit of a name says that a dialect has a version, or that an op was known.
  std::vector<llvm::StringRef> dialects;
  for (uint64_t count = names.number(); count > 0; --count) {
    const uint64_t name = names.number();
    dialects.push_back(entry(strings, name >> 1));
    if ((name & 1) != 0) names.section(bytecode.begin());
  }
  names.number();  // of ops
  std::set<std::string, std::less<>> known;
  while (!names.rest.empty()) {
    const llvm::StringRef dialect = entry(dialects, names.number());
    for (uint64_t count = names.number(); count > 0; --count) {
      const uint64_t name = names.number();
      if ((name & 1) != 0) known.insert(dialect.str() + "." + entry(strings, name >> 1).str());
    }
  }
  return known;
} catch (const Error&) {
  return {};
}

}  // namespace

OwnedModule readBytecode(const Source& source, QuietContext& quiet) {
  refuseForeignFormat(source);
  // The buffer must be as aligned as the constants in it ask to be.
  const auto buffer =
      llvm::WritableMemoryBuffer::getNewUninitMemBuffer(source.text.size(), "", llvm::Align(kPageBytes));
  if (buffer == nullptr) throw std::bad_alloc();
  std::ranges::copy(source.text, buffer->getBufferStart());
  mlir::Block block;
  const bool isRead = succeeded(mlir::readBytecodeFile(*buffer, &block, {&quiet.context, /*verifyAfterParse=*/false}));

  auto foreign = opsKnownToWriter(source.text);
  std::erase_if(foreign, [&](llvm::StringRef op) {
    quiet.context.getOrLoadDialect(op.split('.').first);
    return quiet.context.isOperationRegistered(op);
  });
  bool isMisread = !isRead && !foreign.empty();
  block.walk([&](mlir::Operation* op) {
    isMisread = isMisread || (foreign.contains(Op(op).name()) && op->getPropertiesAsAttribute());
  });
  if (isMisread) {
    throw Error(ErrorKind::unsupported,
                "the bytecode is in the private encoding of a dialect; have the tool that wrote it print it as text",
                {source.file});
  }
  if (!isRead) raiseReadError(source, quiet);
  block.walk(shareByNodeName);
  return asModule(block, source, quiet);
}

}  // namespace assay::ir
