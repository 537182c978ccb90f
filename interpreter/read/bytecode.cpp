// Reads MLIR's bytecode, and what it says of the tool that wrote it.
#include <set>

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VersionTuple.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Bytecode/BytecodeImplementation.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/IR/AsmState.h>

#include "interpreter/read/node_names.h"
#include "interpreter/read/reader.h"
#include "interpreter/read/sections.h"
#include "interpreter/read/vhlo/dialects.h"

namespace assay::ir {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr llvm::VersionTuple kNewestStablehlo(1, 17);

// MLIR starts an entry again for each deep one in it that it has put off, and so without end if one holds itself.
constexpr size_t kMostReadsOfEntry = 16;

// That which a portable artifact was written for, from its producer's name; empty for other bytecode.
llvm::VersionTuple stablehloVersionOf(llvm::StringRef bytecode) {
  llvm::StringRef producer = bytecode.substr(5).split('\0').first;
  llvm::VersionTuple version;
  if (!producer.consume_front("StableHLO_v") || version.tryParse(producer)) return {};
  return version;
}

// Later releases of MLIR than ours have codes for the small floats, which ours writes as text.
mlir::LogicalResult readSmallFloat(mlir::DialectBytecodeReader& reader, llvm::StringRef dialect, mlir::Type& type) {
  constexpr uint64_t kFirstCode = 21;
  static constexpr std::array kNames{"tf32",          "f8E5M2", "f8E4M3",   "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ",
                                     "f8E4M3B11FNUZ", "f8E3M4", "f4E2M1FN", "f6E2M3FN", "f6E3M2FN",   "f8E8M0FNU"};
  uint64_t code = 0;
  if (dialect == "builtin" && failed(reader.readVarInt(code))) return mlir::failure();
  if (code - kFirstCode < kNames.size()) type = mlir::parseType(kNames[code - kFirstCode], reader.getContext());
  return mlir::success();
}

OwnedModule readOps(const Source& source, QuietContext& quiet) {
  const Sections sections(source.text);
  // The buffer must be as aligned as the constants in it ask to be.
  const auto buffer =
      llvm::WritableMemoryBuffer::getNewUninitMemBuffer(source.text.size(), "", llvm::Align(kPageBytes));
  if (buffer == nullptr) throw std::bad_alloc();
  std::ranges::copy(source.text, buffer->getBufferStart());
  sections.screen(buffer->getBufferStart());

  addEncodings(quiet.context);
  std::set<std::string, std::less<>> foreign(sections.opsKnownToWriter.begin(), sections.opsKnownToWriter.end());
  std::erase_if(foreign, [&](llvm::StringRef op) {
    quiet.context.getOrLoadDialect(op.split('.').first);
    return quiet.context.isOperationRegistered(op) || addProperties(op, quiet.context);
  });
  for (const std::string& op : foreign) {
    if (op.starts_with("vhlo.")) unsupported("the op ", op, " is not supported");
  }

  mlir::Block block;
  const mlir::ParserConfig config(&quiet.context, /*verifyAfterParse=*/false);
  auto readsLeft = static_cast<int64_t>(kMostReadsOfEntry * sections.contents[Sections::offsets].size());
  const auto countRead = [&](auto&, llvm::StringRef, auto&) { return mlir::success(--readsLeft >= 0); };
  config.getBytecodeReaderConfig().attachAttributeCallback(countRead);
  config.getBytecodeReaderConfig().attachTypeCallback(countRead);
  config.getBytecodeReaderConfig().attachTypeCallback(&readSmallFloat);
  const bool isRead = succeeded(mlir::readBytecodeFile(*buffer, &block, config));
  verify(readsLeft >= 0, "the bytecode is corrupt: an attribute or a type holds itself");
  bool isMisread = !isRead && !foreign.empty();
  block.walk([&](mlir::Operation* op) {
    isMisread = isMisread || (foreign.contains(Op(op).name()) && op->getPropertiesAsAttribute());
  });
  if (isMisread)
    unsupported("the bytecode is in the private encoding of a dialect; have the tool that wrote it print it as text");
  if (!isRead) raiseReadError(source, quiet);
  removeVersions(block);
  block.walk(shareByNodeName);
  return asModule(block, source, quiet);
}

}  // namespace

// The ops of vhlo never change, so a later artifact is read as long as it has only those that we know.
OwnedModule readBytecode(const Source& source, QuietContext& quiet) {
  llvm::VersionTuple version;
  try {
    version = stablehloVersionOf(source.text);
    if (version.getMajor() > kNewestStablehlo.getMajor()) unsupported("its major version differs");
    return readOps(source, quiet);
  } catch (Error& error) {
    if (llvm::VersionTuple(version.getMajor(), version.getMinor().value_or(0)) > kNewestStablehlo) {
      error.message = concat("this artifact is of StableHLO ", version.getAsString(), ", newer than ",
                             kNewestStablehlo.getAsString(), ", the last that we know: ", error.message);
    }
    throw;
  }
}

}  // namespace assay::ir
