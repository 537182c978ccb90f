#include "interpreter/read/load.h"

#include "interpreter/read/formats.h"
#include "interpreter/read/hlo/syntax.h"
#include "interpreter/read/large_constants.h"
#include "interpreter/read/reader.h"

namespace assay::ir {
namespace {

// A smaller text is read as it is.
constexpr uint64_t kLargeTextBytes = 1 << 16;

struct Format {
  bool (*matches)(const Source&);  // by its first bytes
  OwnedModule (*read)(const Source&, QuietContext&);
  bool isText = false;
  bool isMlir = false;
};

// The first row that matches counts.
constexpr std::array kFormats{
    Format{.matches = [](const Source& source) { return source.isBytecode(); }, .read = readBytecode, .isMlir = true},
    Format{.matches = isTflite, .read = readTflite},
    Format{.matches = hlo::isHlo, .read = readHlo, .isText = true},
    Format{.matches = isExported, .read = readExported},
    Format{.matches = [](const Source&) { return true; }, .read = readText, .isText = true, .isMlir = true},
};

const Format& formatOf(const Source& source) {
  return *std::ranges::find_if(kFormats, [&](const Format& format) { return format.matches(source); });
}

Module read(const Source& source, const Format& format) try {
  std::shared_ptr<QuietContext> quiet = contextFor(source, format.isText);
  OwnedModule root = format.read(source, *quiet);
  return Module(std::make_unique<Module::State>(std::move(quiet), std::move(root)));
} catch (Error& error) {
  if (error.location.file.empty()) error.location.file = source.file;
  // A count that overflows is the file's fault here, and no running program's.
  if (error.kind == ErrorKind::runtime) error.kind = ErrorKind::invalid;
  throw;
}

// Nothing if the text has no large constants, or anything is amiss: the text as it stands then has the say.
std::optional<Module> readAroundConstants(const Source& source, const Format& format,
                                          const std::function<Source(const Source&)>& choosePart) try {
  if (source.text.size() < kLargeTextBytes) return std::nullopt;
  const LiftedText lifted = liftConstants(source.text, source.isMapped);
  if (lifted.constants.empty()) return std::nullopt;
  const Source rest{source.file, lifted.text, source.firstLine};
  Module module = read(choosePart ? choosePart(rest) : rest, format);
  return attachConstants(module, lifted.constants) ? std::optional(std::move(module)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

bool isBinary(const Source& source) { return !formatOf(source).isText; }

bool isMlir(const Source& source) { return formatOf(source).isMlir; }

Module load(const Source& source, const std::function<Source(const Source&)>& choosePart) {
  const Format& format = formatOf(source);
  if (!format.isText || !format.isMlir) return read(source, format);
  if (std::optional<Module> module = readAroundConstants(source, format, choosePart)) return std::move(*module);
  const Source part = choosePart ? choosePart(source) : source;
  return part.text.size() < source.text.size() ? load(part) : read(source, format);
}

}  // namespace assay::ir
