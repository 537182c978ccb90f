// The one error type, and the calls that raise it.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "interpreter/value/text.h"

namespace assay {

enum class ErrorKind : uint8_t {
  invalid,        // the text, an op or an input is ill-formed
  runtime,        // the running program raised an error, as it would in its engine
  undefined,      // the running program did what its specification gives no meaning: an engine may do anything
  contradiction,  // a value does not have its declared type
  check,          // a check that the program makes on its own results failed
  unsupported,
  limit,
  internal,
};

// What went wrong, where callers tell errors of one kind apart. cause.h lists them.
enum class Cause : uint8_t;

struct Location {
  std::string file;
  int line = 0;  // 0 where the source has no lines
  int column = 0;
};
void appendText(std::string& out, const Location& location);

struct StackFrame {
  std::string function;
  Location location;  // of the op that was running in it
};

// Another place that bears on an error, such as where a buffer was freed.
struct Note {
  std::string text;
  Location location;
};

class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string message, Location location = {}, Cause cause = {});

  const char* what() const noexcept override { return message.c_str(); }

  // "file:line:column: error: ..." and one note for each frame, each line ended.
  std::string diagnostic() const;

  // The message after the op's name, if there is an op.
  std::string summary() const;

  ErrorKind kind;
  std::string message;
  Location location;
  Cause cause;
  std::string op;
  std::string subject;            // the value of the op that is at fault, such as "result 0"
  bool isOptional = false;        // it rests on a value that is left open, so an engine need not raise it
  std::vector<StackFrame> stack;  // innermost first
  std::vector<Note> notes;
};

// The exception being handled as an Error: exhausted memory is a limit, anything foreign is internal.
Error currentError();

[[noreturn, gnu::cold]] void throwError(ErrorKind kind, std::initializer_list<Piece> message);
[[noreturn, gnu::cold]] void throwError(ErrorKind kind, Cause cause, std::initializer_list<Piece> message);

// The running program raises an error.
template <class... Pieces>
[[noreturn]] void fail(const Pieces&... message) {
  throwError(ErrorKind::runtime, {Piece(message)...});
}

// The program or an input is ill-formed, whatever the values.
template <class... Pieces>
[[noreturn]] void invalid(const Pieces&... message) {
  throwError(ErrorKind::invalid, {Piece(message)...});
}

template <class... Pieces>
[[noreturn]] void unsupported(const Pieces&... message) {
  throwError(ErrorKind::unsupported, {Piece(message)...});
}

template <class... Pieces>
void require(bool condition, const Pieces&... message) {
  if (!condition) fail(message...);
}

template <class... Pieces>
void verify(bool condition, const Pieces&... message) {
  if (!condition) invalid(message...);
}

}  // namespace assay
