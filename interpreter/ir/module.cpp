#include "interpreter/ir/module.h"

#include <atomic>
#include <map>

#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>
#include <re2/re2.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/printing.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/bytecode.h"
#include "interpreter/read/dumps.h"
#include "interpreter/read/foreign.h"
#include "interpreter/read/hex_booleans.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/file.h"
#include "interpreter/value/objects.h"

namespace assay::ir {
namespace {

constexpr size_t kPageBytes = 4096;

// An MLIR context that keeps its first error instead of printing it.
struct QuietContext {
  QuietContext() {
    mlir::DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.allowUnregisteredDialects();
    ModuleData& data = ModuleData::of(&context);
    context.getDiagEngine().registerHandler([this, &data](mlir::Diagnostic& diagnostic) {
      if (error || diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error) return;
      error.emplace(ErrorKind::invalid, diagnostic.str(), data.locate(diagnostic.getLocation()));
    });
  }

  [[noreturn]] void raise(const Source& source) {
    if (!error) error.emplace(ErrorKind::invalid, "not valid MLIR", Location{source.file});
    static const RE2 kUnknownOp(R"(custom op '(\w+\.[\w.]+)'(?: is unknown| ?$))");
    if (RE2::PartialMatch(error->message, kUnknownOp, &error->op)) {
      if (error->op.starts_with("vhlo.")) refusePortableArtifact(source);
      error->kind = ErrorKind::unsupported;
      error->cause = Cause::unknownOp;
      error->message = "the custom syntax of this op is not supported";
    } else if (error->message == "unexpected character") {
      const std::string_view stray = strayCharacterAt(source, error->location.line, error->location.column);
      if (!stray.empty()) error->message = concat("this is ", stray);
    }
    throw Error(*error);
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  std::optional<Error> error;
  size_t bytesParsed = 0;
};

// A context for one source. Making one takes longer than running a small program, so the last is used again, until it
// has piled up the attributes of much text or holds resources, whose names would clash.
class ContextLease {
 public:
  explicit ContextLease(const Source& source) : quiet_(spare.exchange(nullptr)) {
    if (quiet_ == nullptr) quiet_ = std::make_unique<QuietContext>();
    const bool hasResources = source.isBytecode() || source.text.find("dense_resource") != std::string_view::npos;
    quiet_->bytesParsed += hasResources ? kMostBytes : source.text.size();
    quiet_->error.reset();
    ModuleData& data = ModuleData::of(&quiet_->context);
    data.file = source.file;
    data.firstLine = source.firstLine;
    data.isText = !source.isBytecode();
    data.symbols.clear();
  }
  ContextLease(const ContextLease&) = delete;
  ContextLease& operator=(const ContextLease&) = delete;
  ~ContextLease() {
    if (quiet_->bytesParsed < kMostBytes) quiet_.reset(spare.exchange(quiet_.release()));
  }

  QuietContext& operator*() const { return *quiet_; }
  QuietContext* operator->() const { return quiet_.get(); }

 private:
  static constexpr size_t kMostBytes = 1 << 17;
  // A host may load modules in any thread, and free them while it exits.
  static inline std::atomic<QuietContext*> spare = nullptr;

  std::unique_ptr<QuietContext> quiet_;
};

// A `loc(...)` names a place in some other source. Messages should point into the text that the user gave us.
void relocateIntoText(const mlir::AsmParserState& positions, const llvm::SourceMgr& sources, mlir::Block& block) {
  for (mlir::Operation& top : block) {
    top.walk([&](mlir::Operation* op) {
      const auto* definition = positions.getOpDef(op);
      if (definition == nullptr) return;
      const auto [line, column] = sources.getLineAndColumn(definition->loc.Start);
      op->setLoc(mlir::FileLineColLoc::get(op->getContext(), "", line, column));
    });
  }
}

using OwnedModule = mlir::OwningOpRef<mlir::ModuleOp>;

// Puts a module around the ops, unless they are one.
OwnedModule asModule(mlir::Block& block, const Source& source, QuietContext& quiet) {
  OwnedModule module = mlir::detail::constructContainerOpForParserIfNecessary<mlir::ModuleOp>(
      &block, &quiet.context, mlir::UnknownLoc::get(&quiet.context));
  if (!module) quiet.raise(source);
  mlir::Operation* root = module.get();
  if (root->getNumRegions() != 1 || !root->getRegion(0).hasOneBlock())
    throw Error(ErrorKind::invalid, "a module must have one region of one block", Op(root).location());
  const auto isVersioned = [](mlir::Operation& op) { return Op(&op).dialect() == "vhlo"; };
  if (llvm::any_of(module->getOps(), isVersioned)) refusePortableArtifact(source);
  return module;
}

// `text` is the source's, or a part of it on the same lines.
OwnedModule parseText(std::string text, const Source& source, QuietContext& quiet) {
  screenText({source.file, text, source.firstLine});
  packHexBooleans(text);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, source.file), {});
  mlir::AsmParserState positions;
  const bool hasLocations = text.find("loc(") != std::string::npos;
  mlir::Block block;
  const mlir::ParserConfig config(&quiet.context, /*verifyAfterParse=*/false);
  if (failed(mlir::parseAsmSourceFile(sources, &block, config, hasLocations ? &positions : nullptr)))
    quiet.raise(source);
  if (hasLocations) relocateIntoText(positions, sources, block);
  return asModule(block, source, quiet);
}

// A function's dump takes the place of its namesake in the module that was dumped before it.
OwnedModule parseLog(LastDumps last, const Source& source, QuietContext& quiet) {
  if (last.module.empty()) return parseText(std::move(last.functions), source, quiet);
  OwnedModule module = parseText(std::move(last.module), source, quiet);
  const auto symbolOf = [](mlir::Operation* op) { return unwrap(Op(op).attribute("sym_name")); };
  llvm::DenseMap<mlir::Attribute, llvm::SmallVector<mlir::Operation*, 1>> definitions;
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (!mlir::isa<mlir::ModuleOp>(op) && op->getNumResults() == 0) definitions[symbolOf(op)].push_back(op);
    return mlir::isa<mlir::ModuleOp>(op) ? mlir::WalkResult::advance() : mlir::WalkResult::skip();
  });
  const OwnedModule later = parseText(std::move(last.functions), source, quiet);
  for (mlir::Operation& function : llvm::make_early_inc_range(later.get().getOps())) {
    auto& namesakes = definitions[symbolOf(&function)];
    if (namesakes.size() != 1 || function.getNumResults() > 0) {
      throw Error(ErrorKind::invalid,
                  "this dump has no one place in the module dumped before it; dump with -mlir-print-ir-module-scope",
                  Op(&function).location());
    }
    function.moveBefore(namesakes[0]);
    std::exchange(namesakes[0], &function)->erase();
  }
  return module;
}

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
  if (!isRead) quiet.raise(source);
  return asModule(block, source, quiet);
}

OwnedModule parse(const Source& source, QuietContext& quiet) {
  if (source.isBytecode()) return readBytecode(source, quiet);
  const std::string_view text = withoutByteOrderMark(source.text);
  const std::vector<Dump> dumps = dumpsOfLog(text);
  return dumps.empty() ? parseText(std::string(text), source, quiet) : parseLog({text, dumps}, source, quiet);
}

}  // namespace

// Releases of MLIR disagree on the hex form of i1 elements, and all of them read a list.
mlir::OpPrintingFlags printingFlags(mlir::Operation* root) {
  mlir::OpPrintingFlags flags;
  const auto avoidHex = [&](mlir::DenseIntElementsAttr elements) {
    if (elements.getElementType().isInteger(1) && flags.shouldPrintElementsAttrWithHex(elements)) {
      flags.printLargeElementsAttrWithHex(-1);
    }
  };
  root->walk([&](mlir::Operation* op) {
    op->getRawDictionaryAttrs().walk(avoidHex);
    if (mlir::Attribute properties = op->getPropertiesAsAttribute()) properties.walk(avoidHex);
  });
  return flags.printGenericOpForm().assumeVerified();
}

Location ModuleData::locate(mlir::Location location) const {
  const auto place = mlir::dyn_cast<mlir::FileLineColRange>(location);
  if (!place || !isText || place.getStartLine() == 0) return {file};
  return {file, static_cast<int>(place.getStartLine()) + firstLine - 1, static_cast<int>(place.getStartColumn())};
}

struct Module::State {
  explicit State(const Source& source) : quiet(source) {}
  ContextLease quiet;
  OwnedModule root;
};

Module::Module(const Source& source) : state_(std::make_unique<State>(source)) {
  state_->root = parse(source, *state_->quiet);
}

Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

Op Module::root() const { return Op(state_->root.get().getOperation()); }

std::vector<Function> Module::functions() const {
  std::vector<Op> found;
  unwrap(root())->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (Op(op).name() == "func.func") found.emplace_back(op);
    return mlir::isa<mlir::ModuleOp>(op) ? mlir::WalkResult::advance() : mlir::WalkResult::skip();
  });
  std::vector<Function> functions;
  for (const Op op : found) {
    if (const Function function(op); function.hasBody()) functions.push_back(function);
  }
  return functions;
}

std::string Module::print(const std::function<std::string(Op)>& note) const {
  mlir::AsmState::LocationMap lines;
  mlir::AsmState state(unwrap(root()), printingFlags(unwrap(root())), &lines);
  std::string text;
  llvm::raw_string_ostream stream(text);
  unwrap(root())->print(stream, state);
  if (!text.ends_with('\n')) text += '\n';
  if (!note) return text;

  std::map<unsigned, std::string> notes;
  for (const auto& [op, position] : lines) notes[position.first] += note(Op(op));
  std::string annotated;
  unsigned number = 0;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).drop_back(), '\n')) {
    const std::string& comment = notes[++number];
    annotated += line.str() + (comment.empty() ? "" : "  // " + comment) + "\n";
  }
  return annotated;
}

Tensor parseLiteral(std::string_view text) {
  const Source source{"", text};
  screenText(source);
  std::string packed(text);
  packHexBooleans(packed);
  const ContextLease quiet(source);
  const mlir::Attribute literal = mlir::parseAttribute(packed, &quiet->context);
  if (!literal) quiet->raise(source);
  return literalValue(wrap(literal, "literal"));
}

Tensor literalValue(const Attribute& literal) {
  if (literal.kind() == Attribute::Kind::unit) return Tensor(dtype::token);
  if (literal.kind() != Attribute::Kind::list) return literal.as<Tensor>();
  Tensors members;
  for (const Attribute& member : literal.as<std::vector<Attribute>>()) members.push_back(literalValue(member));
  return makeTuple(std::move(members));
}

}  // namespace assay::ir
