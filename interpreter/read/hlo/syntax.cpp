#include "interpreter/read/hlo/syntax.h"

#include <map>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "interpreter/math/axes.h"
#include "interpreter/value/file.h"

namespace assay::ir::hlo {
namespace {

constexpr int kDeepestTuple = 100;

// XLA writes MLIR's names of floats in lower case.
ElementType elementNamed(llvm::StringRef name) {
  if (name == "pred") return dtype::i1;
  if (name == "token") return dtype::token;
  if (name == "bf16") return dtype::bf16;
  if (name == "c64" || name == "c128") return name == "c64" ? dtype::c64 : dtype::c128;
  if (int bits = 0;
      (name[0] == 's' || name[0] == 'u') && !name.drop_front().getAsInteger(10, bits) && bits >= 2 && bits <= 64)
    return ElementType::integer(bits, name[0] == 's');
  const std::optional<ElementType> real = ElementType::named(name[0] + name.drop_front().upper());
  if (!real) unsupported("the element type ", name, " is not supported");
  return *real;
}

// `f32[2,3]{0,1:T(8,128)}`, where the layout lists the fastest axis first.
Array parseArray(Scanner& scanner) {
  const llvm::StringRef element = scanner.word();
  scanner.expect("[");
  Array array{elementNamed(element)};
  scanner.list("]", [&] {
    if (scanner.take("<=") || scanner.take("?")) unsupported("dynamic sizes in HLO are not supported");
    array.shape.push_back(scanner.integer());
    verify(array.shape.back() >= 0, "a size is negative");
  });
  if (std::ssize(array.shape) > tensorLimits().rank)
    throwError(ErrorKind::limit,
               {"rank ", array.shape.size(), " exceeds the limit of ", tensorLimits().rank, " (--max-rank)"});
  array.slowestFirst = math::sequence(std::ssize(array.shape));
  if (!scanner.touches('{')) return array;
  const auto [order, details] = scanner.value().drop_front().drop_back().split(':');
  array.slowestFirst = Scanner(concat("{", order, "}")).integers();
  std::ranges::reverse(array.slowestFirst);
  verify(std::ranges::is_permutation(array.slowestFirst, math::sequence(std::ssize(array.shape))), "the layout {",
         order, "} does not fit the shape ", array.shape);
  array.isPlain = details.empty() || (details.starts_with("S(") && details.count('(') == 1);  // a memory space
  return array;
}

void parseLeaves(Scanner& scanner, Arrays& type, int depth) {
  if (depth > kDeepestTuple) unsupported("tuples that nest deeper than ", kDeepestTuple, " are not supported");
  if (!scanner.take("(")) {
    type.leaves.push_back(parseArray(scanner));
    return;
  }
  scanner.list(")", [&] {
    parseLeaves(scanner, type, depth + 1);
    if (depth == 0) type.memberEnds.push_back(type.leaves.size());
  });
}

// The value of `name=` in `{name=value name=value}`; empty if there is none.
llvm::StringRef entryIn(llvm::StringRef record, llvm::StringRef name) {
  Scanner scanner(record.substr(1));
  while (!scanner.atEnd() && !scanner.take("}")) {
    const auto [key, value] = scanner.value().split('=');
    if (key == name) return value;
    scanner.take(",");
  }
  return "";
}

class Parser {
 public:
  explicit Parser(const Source& source)
      : text_(withoutByteOrderMark(source.text)), scanner_(text_), place_{source.file, source.firstLine, 1} {}

  Program program() try {
    if (scanner_.takeWord("HloModule")) scanner_.word();
    for (const auto& [name, value] : attributes()) {
      if ((name == "num_partitions" || name == "replica_count") && value != "1")
        unsupported("HLO for several devices is not supported");
    }
    Program program;
    std::optional<size_t> entry;
    tables();
    do {
      if (scanner_.takeWord("ENTRY")) {
        verify(!entry, "the module has two entries");
        entry = program.computations.size();
      }
      program.computations.push_back(computation());
    } while (!scanner_.atEnd());
    // XLA would take the last computation, but a dump without an entry has lost its end.
    verify(entry.has_value(), "the text ends before the ENTRY computation");
    program.entry = *entry;
    return program;
  } catch (Error& error) {
    error.location = place();
    throw;
  }

 private:
  struct Frame {
    llvm::StringRef file;
    llvm::StringRef line;
    llvm::StringRef column;
  };

  const Location& place() {
    const llvm::StringRef passed = text_.slice(counted_, text_.size() - scanner_.rest().size());
    const size_t lineEnd = passed.rfind('\n');
    place_.line += static_cast<int>(passed.count('\n'));
    place_.column =
        static_cast<int>(lineEnd == llvm::StringRef::npos ? place_.column + passed.size() : passed.size() - lineEnd);
    counted_ += passed.size();
    return place_;
  }

  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> attributes() {
    std::vector<std::pair<llvm::StringRef, llvm::StringRef>> found;
    while (scanner_.take(",")) {
      const llvm::StringRef name = scanner_.word();
      scanner_.expect("=");
      found.emplace_back(name, scanner_.value());
    }
    return found;
  }

  // Each has a title and numbered rows. A frame names a location, and that a file.
  void tables() {
    const auto rows = [&](llvm::StringRef title, auto read) {
      if (!scanner_.takeWord(title)) return;
      while (!scanner_.atEnd() && llvm::isDigit(scanner_.rest()[0])) {
        const llvm::StringRef number = scanner_.word();
        read(number, scanner_.value());
      }
    };
    using Text = llvm::StringRef;
    llvm::StringMap<Text> files;
    llvm::StringMap<Frame> locations;
    rows("FileNames", [&](Text number, Text name) { files[number] = name; });
    rows("FunctionNames", [](Text, Text) {});
    rows("FileLocations", [&](Text number, Text row) {
      locations[number] = {files.lookup(entryIn(row, "file_name_id")), entryIn(row, "line"), entryIn(row, "column")};
    });
    rows("StackFrames",
         [&](Text number, Text row) { frames_[number] = locations.lookup(entryIn(row, "file_location_id")); });
  }

  Location originIn(llvm::StringRef metadata) const {
    Frame frame = frames_.lookup(entryIn(metadata, "stack_frame_id"));
    if (frame.file.empty())
      frame = {entryIn(metadata, "source_file"), entryIn(metadata, "source_line"), entryIn(metadata, "source_column")};
    Location origin{unquoted(frame.file.take_front(kLongestPath))};
    frame.column.getAsInteger(10, origin.column);
    return frame.line.getAsInteger(10, origin.line) ? Location() : origin;
  }

  // An operand may have its type before it.
  size_t operand(const llvm::StringMap<size_t>& positions) {
    Scanner ahead = scanner_;
    if (ahead.take("(") || (!ahead.word().empty() && ahead.touches('['))) parseType(scanner_);
    const llvm::StringRef name = scanner_.word();
    const auto found = positions.find(name);
    verify(found != positions.end(), "%", name, " is not defined before its use");
    return found->second;
  }

  void instruction(Instruction& made, const llvm::StringMap<size_t>& positions) {
    made.type = parseType(scanner_);
    made.opcode = scanner_.word();
    if (!scanner_.touches('(')) scanner_.refuse("'('");
    if (made.opcode == "constant" || made.opcode == "parameter") {
      made.literal = scanner_.value().drop_front().drop_back();
    } else {
      scanner_.expect("(");
      scanner_.list(")", [&] { made.operands.push_back(operand(positions)); });
    }
    made.attributes = attributes();
    for (const auto& [name, value] : made.attributes) {
      if (name != "metadata") continue;
      made.origin = originIn(value);
      made.name = unquoted(entryIn(value, "op_name"));
    }
  }

  Computation computation() {
    Computation made{scanner_.word()};
    if (scanner_.rest().starts_with("(")) {  // the signature, which the instructions say again
      scanner_.expect("(");
      scanner_.list(")", [&] {
        scanner_.word();
        scanner_.expect(":");
        parseType(scanner_);
      });
      scanner_.expect("->");
      parseType(scanner_);
    }
    scanner_.expect("{");
    llvm::StringMap<size_t> positions;
    std::map<int64_t, size_t> parameters;
    std::optional<size_t> root;
    do {
      const size_t position = made.instructions.size();
      Instruction& next = made.instructions.emplace_back(Instruction{.line = place().line, .column = place_.column});
      if (scanner_.takeWord("ROOT")) verify(!std::exchange(root, position), "the computation has two roots");
      const llvm::StringRef name = scanner_.word();
      scanner_.expect("=");
      instruction(next, positions);
      verify(positions.try_emplace(name, position).second, "%", name, " is defined twice");
      if (next.opcode == "parameter")
        verify(parameters.emplace(Scanner(next.literal).integer(), position).second, "two parameters have one number");
    } while (!scanner_.take("}"));
    for (const auto& [number, position] : parameters) {
      verify(number == std::ssize(made.parameters), "%", made.name, " lacks parameter ", made.parameters.size());
      made.parameters.push_back(position);
    }
    made.root = root.value_or(made.instructions.size() - 1);
    for (const auto& [name, value] : attributes()) {
      if (name != "execution_thread") unsupported("the attribute '", name, "' is not supported");
    }
    return made;
  }

  static constexpr size_t kLongestPath = 4096;

  llvm::StringRef text_;
  Scanner scanner_;
  Location place_;
  size_t counted_ = 0;  // how far into the text place_ is
  llvm::StringMap<Frame> frames_;
};

}  // namespace

bool isHlo(const Source& source) {
  Scanner scanner(withoutByteOrderMark(source.text));
  return scanner.takeWord("HloModule") || scanner.takeWord("ENTRY");
}

Program parseProgram(const Source& source) { return Parser(source).program(); }

Arrays parseType(Scanner& scanner) {
  Arrays type;
  parseLeaves(scanner, type, 0);
  return type;
}

}  // namespace assay::ir::hlo
