// The part of the shell's grammar that RUN lines use. Nothing here starts a shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

struct Redirection {
  enum class Kind : uint8_t { read, write, append, duplicate };
  int descriptor;
  Kind kind;
  std::string target;  // a path, or for `duplicate` "1" or "2"
};

struct Command {
  std::vector<std::string> words;
  std::vector<Redirection> redirections;
  std::vector<size_t> patterns;  // the words with a * or ? outside quotes
  std::string variable;          // the first `$NAME` that a shell would expand; it stays in its word
};

struct Pipeline {
  // When it runs, by how the pipeline before it ended.
  enum class Guard : uint8_t { always, onSuccess, onFailure };
  Guard guard = Guard::always;
  std::vector<Command> commands;
};

// Quotes, |, |&, &&, ||, ; and redirections. What only a real shell can do, such as $(...), is unsupported.
std::vector<Pipeline> parseCommandLine(std::string_view line);

// The words of one command without operators.
std::vector<std::string> splitWords(std::string_view line);

// So that a shell reads it as one word.
std::string shellQuoted(std::string_view word);

}  // namespace assay
