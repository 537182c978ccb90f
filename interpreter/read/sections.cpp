#include "interpreter/read/sections.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "interpreter/read/source.h"
#include "interpreter/value/error.h"

namespace assay::ir {
namespace {

// The first versions with each of these.
constexpr uint64_t kDialectVersions = 1;
constexpr uint64_t kRegionSections = 2;
constexpr uint64_t kUseLists = 3;
constexpr uint64_t kShortArguments = 4;
constexpr uint64_t kProperties = 5;
constexpr uint64_t kNewestVersion = 6;

constexpr const char* kCorrupt = "the bytecode is corrupt: ";

// The sizes come first, from the last string's backwards. Each string ends with a zero.
std::vector<llvm::StringRef> readStrings(ByteReader reader) {
  std::vector<llvm::StringRef> strings;
  llvm::StringRef data = reader.rest;
  for (uint64_t count = reader.count(); count > 0; --count) {
    const uint64_t size = reader.number();
    verify(size > 0 && size <= data.size(), kCorrupt, "a string leaves its section");
    strings.push_back(data.take_back(size).drop_back());
    data = data.drop_back(size);
  }
  return {strings.rbegin(), strings.rend()};
}

template <class T>
const T& entry(const std::vector<T>& table, uint64_t index) {
  verify(index < table.size(), kCorrupt, "an index leaves its table");
  return table[index];
}

uint64_t skipList(ByteReader& reader) {
  const uint64_t count = reader.count();
  for (uint64_t i = 0; i < count; ++i) reader.number();
  return count;
}

// How a builtin attribute or type with a list in it starts, by its code: `n` for a number and `l` for a list.
std::string_view startOfBuiltin(bool isType, uint64_t code) {
  const auto isOneOf = [code](std::initializer_list<uint64_t> codes) { return std::ranges::count(codes, code) > 0; };
  if (!isType) return isOneOf({0, 1, 12, 13}) ? "l" : isOneOf({5, 22}) ? "nl" : "";
  return code == 2 ? "ll" : isOneOf({10, 13, 15, 19, 20}) ? "l" : isOneOf({11, 14}) ? "nl" : "";
}

// The entries come in groups by dialect. The lowest bit of a size says that the entry is not text.
void verifyValues(const Sections& file) {
  ByteReader offsets{file.contents[Sections::offsets]};
  ByteReader values{file.contents[Sections::values]};
  const uint64_t attributes = offsets.count();
  const uint64_t all = attributes + offsets.count();
  for (uint64_t position = 0; !offsets.rest.empty();) {
    const bool isBuiltin = entry(file.dialectNames, offsets.number()) == "builtin";
    uint64_t count = offsets.count();
    verify(position + count <= (position < attributes ? attributes : all), kCorrupt,
           "it has more attributes or types than it says");
    for (; count > 0; --count, ++position) {
      const uint64_t size = offsets.number();
      ByteReader value{values.take(size >> 1)};
      if (!isBuiltin || (size & 1) == 0) continue;
      for (const char field : startOfBuiltin(position >= attributes, value.number()))
        field == 'l' ? skipList(value) : value.number();
    }
  }
}

class OpScreen {
 public:
  OpScreen(const Sections& file, char* copy) : file_(file), copy_(copy), reader_{file.contents[Sections::ops]} {}

  // Gives the number of values that it defines. The lowest bit of its first count says that it has arguments.
  uint64_t block(int64_t depth) {
    if (depth > nestingLimit())
      throwError(ErrorKind::limit, {"the regions nest deeper than the limit of ", nestingLimit(), " (--max-nesting)"});
    const uint64_t header = reader_.count(1);
    uint64_t values = (header & 1) != 0 ? arguments() : 0;
    for (uint64_t ops = header >> 1; ops > 0; --ops) values += op(depth);
    return values;
  }

 private:
  // The bits that say which parts an op has.
  enum Part : uint8_t {
    attributes = 1,
    results = 2,
    operands = 4,
    successors = 8,
    regions = 16,
    uses = 32,
    properties = 64
  };

  uint64_t arguments() {
    const uint64_t count = reader_.count();
    for (uint64_t i = 0; i < count; ++i) {
      if ((reader_.number() & 1) != 0 || file_.version < kShortArguments) reader_.number();
    }
    if (file_.version >= kUseLists && reader_.byte() != 0) useLists(count);
    return count;
  }

  // To a zero of the same length.
  void clear(llvm::StringRef number) {
    char* bytes = copy_ + (number.data() - file_.start);
    std::fill_n(bytes, number.size(), 0);
    bytes[0] = static_cast<char>(1 << (number.size() - 1));
  }

  // An order may come as pairs of a place and its use. MLIR does not check the places, and no result depends on them.
  void useLists(uint64_t values) {
    for (uint64_t lists = values > 1 ? reader_.count() : 1; lists > 0; --lists) {
      if (values > 1) reader_.number();
      const uint64_t header = reader_.count(1);
      for (uint64_t left = header >> 1; left > 0; --left) {
        const llvm::StringRef before = reader_.rest;
        reader_.number();
        if ((header & 1) != 0) clear(before.drop_back(reader_.rest.size()));
      }
    }
  }

  uint64_t op(int64_t depth) {
    reader_.number();
    const uint8_t parts = reader_.byte();
    const auto has = [parts](Part part) { return (parts & part) != 0; };
    reader_.number();
    if (has(attributes)) reader_.number();
    if (has(properties)) reader_.number();
    const uint64_t values = has(results) ? skipList(reader_) : 0;
    if (has(operands)) skipList(reader_);
    if (has(successors)) skipList(reader_);
    if (has(uses) && file_.version >= kUseLists) useLists(values);
    if (has(regions)) allRegions(depth + 1);
    return values;
  }

  // Those of an op that is isolated from above have a section of their own.
  void allRegions(int64_t depth) {
    const uint64_t header = reader_.count(1);
    std::optional<ByteReader> outer;
    if ((header & 1) != 0 && header > 1 && file_.version >= kRegionSections) {
      const llvm::StringRef inner = reader_.section(file_.start).second;
      outer = std::exchange(reader_, {inner});
    }
    for (uint64_t count = header >> 1; count > 0; --count) {
      uint64_t blocks = reader_.count();
      uint64_t values = blocks > 0 ? reader_.count() : 0;
      for (; blocks > 0; --blocks) values -= block(depth);
      verify(values == 0, kCorrupt, "a region has other values than it says");
    }
    reader_ = outer.value_or(reader_);
  }

  const Sections& file_;
  char* copy_;
  ByteReader reader_;
};

}  // namespace

llvm::StringRef ByteReader::take(uint64_t size) {
  verify(size <= rest.size(), "the bytecode is cut short or corrupt");
  return std::exchange(rest, rest.drop_front(size)).take_front(size);
}

// The trailing zeros of the first byte count the bytes that follow it.
uint64_t ByteReader::number() {
  const uint8_t first = byte();
  const int more = std::countr_zero(first);
  uint64_t high = 0;
  std::memcpy(&high, take(more).data(), more);
  return more == 8 ? high : (high << 8 | first) >> (more + 1);
}

uint64_t ByteReader::count(int flags) {
  const uint64_t value = number();
  verify(value >> flags <= rest.size(), kCorrupt, "it counts more than it holds");
  return value;
}

std::pair<uint8_t, llvm::StringRef> ByteReader::section(const char* fileStart) {
  const uint8_t id = byte();
  const uint64_t size = number();
  if (const uint64_t alignment = id >> 7 != 0 ? number() : 0) take(-(rest.data() - fileStart) & (alignment - 1));
  return {id & 0x7F, take(size)};
}

// The lowest bit of a name says that a dialect has a version, or that an op was known.
Sections::Sections(llvm::StringRef bytecode) : start(bytecode.data()) {
  ByteReader file{bytecode};
  file.take(4);
  version = file.number();
  if (version > kNewestVersion)
    unsupported("the bytecode has version ", version, ", newer than ", kNewestVersion, ", the last that we know");
  file.rest = file.rest.split('\0').second;  // past the producer's name
  while (!file.rest.empty()) {
    const auto [id, bytes] = file.section(start);
    verify(id < contents.size() && contents[id].empty(), kCorrupt, "it has a section that it cannot have");
    contents[id] = bytes;
  }

  const std::vector<llvm::StringRef> texts = readStrings({contents[strings]});
  ByteReader names{contents[dialects]};
  for (uint64_t count = names.count(); count > 0; --count) {
    const uint64_t name = names.number() << (version < kDialectVersions ? 1 : 0);
    dialectNames.push_back(entry(texts, name >> 1));
    if ((name & 1) != 0) names.section(start);
  }
  if (version >= kShortArguments) names.count();  // of ops
  while (version >= kProperties && !names.rest.empty()) {
    const llvm::StringRef dialect = entry(dialectNames, names.number());
    for (uint64_t count = names.count(); count > 0; --count) {
      const uint64_t name = names.number();
      if ((name & 1) != 0) opsKnownToWriter.push_back(concat(dialect, ".", entry(texts, name >> 1)));
    }
  }
}

void Sections::screen(char* copy) const {
  verifyValues(*this);
  if (!contents[properties].empty()) ByteReader{contents[properties]}.count();
  OpScreen(*this, copy).block(0);
}

}  // namespace assay::ir
