#include "harness/engines/session.h"

#include <algorithm>

#include <llvm/Support/FileSystem.h>
#include <nlohmann/json.hpp>

#include "harness/engines/engine.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/file.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

using Json = nlohmann::json;

constexpr size_t kLineShown = 200;

// Programs that any backend should run: they hand back their one and their two inputs.
constexpr std::array<const char*, 2> kProbes{
    R"("builtin.module"() ({
  "func.func"() <{function_type = (tensor<1xf32>) -> tensor<1xf32>, sym_name = "main"}> ({
  ^bb0(%arg0: tensor<1xf32>):
    "func.return"(%arg0) : (tensor<1xf32>) -> ()
  }) : () -> ()
}) : () -> ()
)",
    R"("builtin.module"() ({
  "func.func"() <{function_type = (tensor<1xf32>, tensor<1xf32>) -> (tensor<1xf32>, tensor<1xf32>), sym_name = "main"}> ({
  ^bb0(%arg0: tensor<1xf32>, %arg1: tensor<1xf32>):
    "func.return"(%arg0, %arg1) : (tensor<1xf32>, tensor<1xf32>) -> ()
  }) : () -> ()
}) : () -> ()
)"};

[[noreturn]] void breach(const std::string& problem, const std::string& line) {
  throwError(ErrorKind::internal, {"broke the protocol: ", problem, " in ", assay::quoted(line.substr(0, kLineShown))});
}

Json parseObject(const std::string& line) {
  Json message = Json::parse(line, nullptr, false);
  if (!message.is_object()) breach("there is no JSON object", line);
  return message;
}

std::string textOf(Json& message, const char* key) { return message[key].is_string() ? message[key] : Json(""); }

Reply readReply(Json& reply, const std::string& line) {
  const std::string status = textOf(reply, "status");
  const std::string message = textOf(reply, "message");
  if (status == "error") return {.error = Error(ErrorKind::runtime, "raised an error: " + message)};
  if (status == "unsupported") return {.error = Error(ErrorKind::unsupported, "refuses the program: " + message)};
  if (status == "crash") return {.error = Error(ErrorKind::internal, message.empty() ? "crashed" : message)};
  if (status != "ok") breach("the status is not ok, error, unsupported or crash", line);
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
  if (!reply.contains("printed")) return {.outputs = std::move(outputs), .script = textOf(reply, "script")};
  return {.outputs = std::move(outputs), .printed = textOf(reply, "printed")};
}

}  // namespace

Session::Session(std::vector<std::string> command, std::string folder, const RunOptions& options)
    : folder_(std::move(folder)), process_(std::move(command), folder_ + ".log") {
  const std::string line = process_.readLine(options);
  Json greeting = parseObject(line);
  if (greeting["protocol"] != kProtocol) breach(concat("\"protocol\" is not ", kProtocol), line);
  version_ = textOf(greeting, "version");
}

std::optional<Reply> Session::ask(const Request& request, const RunOptions& options) {
  Reply reply;
  if (exchange(request, options, reply) || requests_ == 1 || isInStep(request.results, options)) return reply;
  return std::nullopt;
}

bool Session::exchange(const Request& request, const RunOptions& options, Reply& reply) {
  if (const std::string unread = process_.unread(); !unread.empty()) breach("there is a reply to no request", unread);
  // A folder of its own, so that no earlier output can stand in for one that was not written.
  std::ignore = llvm::sys::fs::remove_directories(folder_);
  const std::string folder = concat(folder_, "/", ++requests_);
  Json message{{"request_id", requests_},
               {"program", folder + "/program.mlir"},
               {"inputs", Json::array()},
               {"output_dir", folder}};
  if (request.wantsScript) message["script"] = true;
  writeFile(folder + "/program.mlir", request.program);
  for (size_t i = 0; i < request.inputs.size(); ++i) {
    const std::string path = concat(folder, "/input_", i, ".npy");
    writeFile(path, encodeNpy(request.inputs[i]));
    message["inputs"].push_back(path);
  }
  process_.writeLine(message.dump());

  const std::string line = process_.readLine(options);
  Json answer = parseObject(line);
  const bool hasId = !answer["request_id"].is_null();
  if (hasId && answer["request_id"] != requests_) breach(concat("\"request_id\" is not ", requests_), line);
  reply = readReply(answer, line);
  const auto isInFolder = [&](const Json& path) { return path.get<std::string>().starts_with(folder + "/"); };
  return hasId || (!reply.error && std::ranges::any_of(answer["outputs"], isInFolder));
}

// Had the last line been a stale one, the last request's own reply would come next, and not that to a probe. The two
// cannot be mistaken, because the probe has another number of results, whose values no earlier probe had.
bool Session::isInStep(size_t results, const RunOptions& options) {
  const size_t count = results == 1 ? 2 : 1;
  const Tensor token = fromVector(dtype::f32, {1}, Ints{requests_});
  const auto isToken = [&](const Tensor& output) {
    return output.type().is(kReal) && output.size() == 1 && elementAt<float>(output, 0) == elementAt<float>(token, 0);
  };
  Reply reply;
  try {
    exchange({kProbes[count - 1], Tensors(count, token), count}, options, reply);
  } catch (const Error&) {
    checkCancelled(options);
    return false;
  }
  return reply.outputs.size() == count && std::ranges::all_of(reply.outputs, isToken);
}

}  // namespace assay
