#include "harness/engines/backend.h"

#include <algorithm>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <unistd.h>

#include "harness/engines/home.h"
#include "harness/engines/shell.h"
#include "harness/engines/tool.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/file.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::string_view, 7> kAdapters{
    "stablehlo-reference", "tensorflow", "tflite", "tflite-optimized", "tflite-reference", "tflite-xnnpack", "xla"};
constexpr double kStartSeconds = 60;
constexpr double kInstallSeconds = 900;  // an adapter installs its engine when it first starts
constexpr size_t kLineShown = 200;

[[noreturn]] void breach(const std::string& problem, const std::string& line) {
  throwError(ErrorKind::internal, {"broke the protocol: ", problem, " in ", assay::quoted(line.substr(0, kLineShown))});
}

Json parseObject(const std::string& line) {
  Json message = Json::parse(line, nullptr, false);
  if (!message.is_object()) breach("there is no JSON object", line);
  return message;
}

std::string textOf(Json& message, const char* key) { return message[key].is_string() ? message[key] : Json(""); }

Tensors readReply(const std::string& line, const std::vector<const Type*>& types) {
  Json reply = parseObject(line);
  const std::string status = textOf(reply, "status");
  if (status == "error") fail("raised an error: ", textOf(reply, "message"));
  if (status == "unsupported") unsupported("refuses the program: ", textOf(reply, "message"));
  if (status != "ok") breach("the status is not ok, error or unsupported", line);
  const Json& paths = reply["outputs"];
  if (!paths.is_array() || !std::ranges::all_of(paths, &Json::is_string)) breach("there is no list of outputs", line);
  Tensors outputs;
  for (const Json& path : paths) {
    if (!llvm::sys::fs::is_regular_file(path.get<std::string>())) breach("an output is not a file", line);
    try {
      outputs.push_back(readNpy(path.get<std::string>()));
    } catch (const Error& error) {
      breach(concat("output ", outputs.size(), " is unreadable (", error.message, ")"), line);
    }
  }
  for (size_t i = 0; i < outputs.size() && i < types.size(); ++i) {
    outputs[i] = adoptElementType(outputs[i], types[i]->element);
  }
  return outputs;
}

}  // namespace

bool canCarry(const Tensor& value) {
  if (value.type() != dtype::string) return value.type().isPlain() && !value.type().is(kOpaque);
  return std::ranges::none_of(value.elements<std::string>(), [](const auto& text) { return text.ends_with('\0'); });
}

Backend::Backend(const std::string& specification, double seconds)
    : name_(specification), seconds_(seconds), startSeconds_(std::max(seconds, kStartSeconds)) {
  if (std::ranges::count(kAdapters, specification) > 0) {
    command_ = {homeFolder() + "/scripts/backend", specification};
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
    std::string adapters;
    for (const std::string_view adapter : kAdapters) adapters += concat(adapters.empty() ? "" : ", ", adapter);
    invalid("--backend: there is no program ", command_[0], "; the adapters are ", adapters);
  }
  command_[0] = *program;

  llvm::SmallString<128> folder;
  verify(!llvm::sys::fs::createUniqueDirectory("assay-backend", folder), "cannot make a temporary folder");
  folder_ = folder.str();
  try {
    start();
  } catch (const Error& error) {
    std::ignore = llvm::sys::fs::remove_directories(folder_);
    invalid("the backend ", name_, " does not start: it ", error.message);
  }
}

Backend::~Backend() {
  stop();
  std::ignore = llvm::sys::fs::remove_directories(folder_);
}

std::string Backend::ownFolder() const { return concat(folder_, "/", getpid()); }

void Backend::start() {
  auto process = std::make_unique<LineProcess>(command_, ownFolder() + ".log");
  const std::string line = process->readLine(startSeconds_);
  Json greeting = parseObject(line);
  if (greeting["protocol"] != kProtocol) breach(concat("\"protocol\" is not ", kProtocol), line);
  version_ = textOf(greeting, "version");
  process_ = std::move(process);
}

Tensors Backend::run(ir::Function entry, const Tensors& inputs) {
  const std::vector<const Type*> types = entry.resultTypes();
  for (const Type* type : types) {
    if (type->element.is(kResource | kVariant | kOpaque)) unsupported("a backend cannot hand back ", *type);
  }
  // A fresh folder, so that no earlier output can stand in for one that was not written.
  const std::string folder = ownFolder();
  std::ignore = llvm::sys::fs::remove_directories(folder);
  Json request{{"program", folder + "/program.mlir"}, {"inputs", Json::array()}, {"output_dir", folder}};
  writeFile(folder + "/program.mlir", ir::standaloneText(entry));
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!canCarry(inputs[i])) unsupported("a .npy file cannot hold input ", i, ", ", describe(inputs[i]));
    const std::string path = concat(folder, "/input_", i, ".npy");
    writeFile(path, encodeNpy(inputs[i]));
    request["inputs"].push_back(path);
  }
  try {
    if (process_ == nullptr) start();
    process_->writeLine(request.dump());
    Tensors outputs = readReply(process_->readLine(seconds_), types);
    if (outputs.size() != types.size()) {
      throwError(ErrorKind::contradiction, {"gave ", counted(outputs.size(), "result"), " instead of ", types.size()});
    }
    return outputs;
  } catch (Error& error) {
    if (error.kind == ErrorKind::limit || error.kind == ErrorKind::internal) stop();
    error.message = concat(name_, " ", error.message);
    error.location = entry.location();
    throw;
  }
}

}  // namespace assay
