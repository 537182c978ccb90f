#include "harness/engines/backend.h"

#include <algorithm>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <re2/re2.h>
#include <unistd.h>

#include "harness/engines/home.h"
#include "harness/engines/shell.h"
#include "harness/engines/tool.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

constexpr std::array<std::string_view, 8> kAdapters{
    "mlir", "stablehlo-reference", "tensorflow", "tflite", "tflite-optimized", "tflite-reference", "tflite-xnnpack",
    "xla"};
constexpr double kStartSeconds = 60;
constexpr double kInstallSeconds = 900;  // an adapter installs its engine when it first starts

bool namesAdapter(llvm::StringRef specification) {
  const auto [name, rest] = specification.split(' ');
  const llvm::StringRef options = rest.ltrim();
  return std::ranges::count(kAdapters, std::string_view(name)) > 0 &&
         (options.empty() || options.starts_with("--python") || options.starts_with("--platform"));
}

}  // namespace

bool canCarry(const Tensor& value) {
  if (value.type() != dtype::string) return value.type().isPlain() && !value.type().is(kOpaque);
  return std::ranges::none_of(value.elements<std::string>(), [](const auto& text) { return text.ends_with('\0'); });
}

Backend::Backend(const std::string& specification, const RunOptions& options)
    : name_(specification), seconds_(options.maxSeconds), startSeconds_(std::max(seconds_, kStartSeconds)) {
  if (namesAdapter(specification)) {
    command_ = splitWords(specification);
    name_ = command_[0];
    command_.insert(command_.begin(), homeFolder() + "/scripts/backend");
    startSeconds_ = kInstallSeconds;
  } else {
    static const RE2 kNamed(R"((?s)([\w.+-]+)=(.*))");
    std::string command = specification;
    const bool isNamed = RE2::FullMatch(specification, kNamed, &name_, &command);
    verify(!llvm::StringRef(command).trim().empty(), "--backend takes NAME, NAME=COMMAND or COMMAND");
    command_ = splitWords(command);
    if (!isNamed) name_ = llvm::sys::path::stem(command_.back());
  }
  const std::optional<std::string> program = findProgram(command_[0]);
  if (!program) {
    verify(!llvm::sys::fs::is_regular_file(command_[0]), "--backend: ", command_[0],
           " is not an executable path or a program on PATH; name what runs it, as in 'python3 ", command_[0], "'");
    std::string adapters;
    for (const std::string_view adapter : kAdapters) adapters += concat(adapters.empty() ? "" : ", ", adapter);
    invalid("--backend: there is no program ", command_[0], "; the adapters are ", adapters);
  }
  command_[0] = *program;

  llvm::SmallString<128> folder;
  verify(!llvm::sys::fs::createUniqueDirectory("assay-backend", folder), "cannot make a temporary folder");
  folder_ = folder.str();
  try {
    start(options);
  } catch (const Error& error) {
    std::ignore = llvm::sys::fs::remove_directories(folder_);
    checkCancelled(options);
    invalid("the backend ", name_, " does not start: it ", error.message);
  }
}

Backend::~Backend() {
  stop();
  std::ignore = llvm::sys::fs::remove_directories(folder_);
}

void Backend::start(RunOptions options) {
  options.maxSeconds = startSeconds_;
  session_ = std::make_unique<Session>(command_, concat(folder_, "/", getpid()), options);
  version_ = session_->version();
}

Reply Backend::ask(const Request& request, const RunOptions& options) {
  if (session_ != nullptr) {
    if (std::optional<Reply> reply = session_->ask(request, options)) return std::move(*reply);
    stop();
  }
  start(options);
  return session_->ask(request, options).value();
}

Tensors Backend::run(ir::Function entry, const Tensors& inputs, const RunOptions& options) {
  return runOutside(name_, entry, inputs, [&](const std::string& text) {
    Reply reply;
    try {
      reply = ask({text, inputs, entry.resultTypes().size()}, options);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::limit || error.kind == ErrorKind::internal) stop();
      throw;
    }
    if (reply.printed && options.print) options.print(*reply.printed);
    if (reply.error) throw std::move(*reply.error);
    return std::move(reply.outputs);
  });
}

std::string Backend::script(ir::Function entry, const Tensors& inputs, const RunOptions& options) {
  if (!std::ranges::all_of(inputs, canCarry)) return "";
  try {
    return ask({ir::standaloneText(entry), inputs, entry.resultTypes().size(), true}, options).script;
  } catch (const Error&) {
    stop();
    return "";
  }
}

Tensors runOutside(const std::string& name, ir::Function entry, const Tensors& inputs,
                   const std::function<Tensors(const std::string& text)>& run) {
  const std::vector<const Type*> types = entry.resultTypes();
  for (const Type* type : types) {
    if (type->element.is(kResource | kVariant | kOpaque)) unsupported("a backend cannot hand back ", *type);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!canCarry(inputs[i])) unsupported("a .npy file cannot hold input ", i, ", ", describe(inputs[i]));
  }
  const std::string text = ir::standaloneText(entry);
  try {
    Tensors outputs = run(text);
    if (outputs.size() != types.size()) {
      throwError(ErrorKind::contradiction, {"gave ", counted(outputs.size(), "result"), " instead of ", types.size()});
    }
    for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = adoptElementType(outputs[i], types[i]->element);
    return outputs;
  } catch (Error& error) {
    error.message = concat(name, " ", error.message);
    error.location = entry.location();
    throw;
  }
}

}  // namespace assay
