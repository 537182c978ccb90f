#include "interpreter/value/error.h"

#include <new>
#include <stdexcept>
#include <utility>

namespace assay {
namespace {

constexpr size_t kFramesShown = 16;

std::string prefix(const Location& location) { return location.file.empty() ? "assay: " : concat(location, ": "); }

}  // namespace

void appendText(std::string& out, const Location& location) {
  out += location.file;
  if (location.line > 0) out += concat(":", location.line, ":", location.column);
}

Error::Error(ErrorKind kind, std::string message, Location location, Cause cause)
    : kind(kind), message(std::move(message)), location(std::move(location)), cause(cause) {}

std::string Error::summary() const { return op.empty() ? message : concat("'", op, "': ", message); }

std::string Error::diagnostic() const {
  // Many such messages only name the feature.
  const char* tag = kind == ErrorKind::unsupported ? " [unsupported]" : "";
  std::string out = concat(prefix(location), "error: ", summary(), tag, "\n");
  for (const Note& note : notes) out += concat(prefix(note.location), "note: ", note.text, "\n");
  for (size_t i = 0; i < stack.size() && i < kFramesShown; ++i) {
    out += concat(prefix(stack[i].location), "note: ", i == 0 ? "in @" : "called from @", stack[i].function, "\n");
  }
  if (stack.size() > kFramesShown) out += concat("note: and ", stack.size() - kFramesShown, " more calls\n");
  return out;
}

Error currentError() {
  try {
    throw;
  } catch (Error& error) {
    return std::move(error);
  } catch (const std::bad_alloc&) {
    return {ErrorKind::limit, "out of memory"};
  } catch (const std::length_error&) {
    return {ErrorKind::limit, "out of memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::internal, concat("internal fault in assay: ", error.what())};
  }
}

void throwError(ErrorKind kind, std::initializer_list<Piece> message) { throw Error(kind, concatPieces(message)); }

void throwError(ErrorKind kind, Cause cause, std::initializer_list<Piece> message) {
  throw Error(kind, concatPieces(message), {}, cause);
}

}  // namespace assay
