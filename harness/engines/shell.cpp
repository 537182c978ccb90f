#include "harness/engines/shell.h"

#include <llvm/ADT/StringExtras.h>

#include "interpreter/value/error.h"

namespace assay {
namespace {

using Kind = Redirection::Kind;

class Parser {
 public:
  explicit Parser(std::string_view line) : rest_(line) {}

  std::vector<Pipeline> parse() {
    std::vector<Pipeline> pipelines{pipeline(Pipeline::Guard::always)};
    while (!atEnd()) {
      if (take("&&")) {
        pipelines.push_back(pipeline(Pipeline::Guard::onSuccess));
      } else if (take("||")) {
        pipelines.push_back(pipeline(Pipeline::Guard::onFailure));
      } else if (!take(";")) {
        unsupported("a RUN line cannot start a command in the background");
      } else if (!atEnd()) {
        pipelines.push_back(pipeline(Pipeline::Guard::always));
      }
    }
    return pipelines;
  }

 private:
  bool atEnd() { return (rest_ = rest_.ltrim()).empty(); }
  bool take(llvm::StringRef token) { return !atEnd() && rest_.consume_front(token); }

  Pipeline pipeline(Pipeline::Guard guard) {
    Pipeline result{guard, {command()}};
    while (!rest_.starts_with("||") && take("|")) {
      if (rest_.consume_front("&")) result.commands.back().redirections.push_back({2, Kind::duplicate, "1"});
      result.commands.push_back(command());
    }
    return result;
  }

  Command command() {
    Command result;
    variable_.clear();
    while (!atEnd()) {
      if (redirection(result.redirections)) continue;
      if (llvm::StringRef("|&;").contains(rest_.front())) break;
      result.words.push_back(word());
      if (isPattern_) result.patterns.push_back(result.words.size() - 1);
    }
    result.variable = variable_;
    verify(!result.words.empty(), "a command is missing");
    return result;
  }

  bool redirection(std::vector<Redirection>& all) {
    if (take("2>&1")) {
      all.push_back({2, Kind::duplicate, "1"});
    } else if (take("1>&2") || take(">&2")) {
      all.push_back({1, Kind::duplicate, "2"});
    } else if (take("&>") || take(">&")) {
      all.insert(all.end(), {{1, Kind::write, word()}, {2, Kind::duplicate, "1"}});
    } else if (const bool isErrors = take("2>"); isErrors || take("1>") || take(">")) {
      const Kind kind = rest_.consume_front(">") ? Kind::append : Kind::write;
      all.push_back({isErrors ? 2 : 1, kind, word()});
    } else if (take("<")) {
      all.push_back({0, Kind::read, word()});
    } else if (const llvm::StringRef after = rest_.drop_while(llvm::isDigit);
               after.starts_with(">") || after.starts_with("<")) {
      unsupported("a RUN line can redirect only standard input, output and error");
    } else {
      return false;
    }
    return true;
  }

  std::string word() {
    const auto endsWord = [&] {
      return rest_.empty() || llvm::isSpace(rest_.front()) || llvm::StringRef("|&;<>").contains(rest_.front());
    };
    if (rest_.ltrim().starts_with("(")) unsupported("a RUN line cannot use a subshell");
    verify(!atEnd() && !endsWord(), "a redirection lacks its file");
    std::string text;
    char quote = 0;
    isPattern_ = false;
    while (quote != 0 || !endsWord()) {
      verify(!rest_.empty(), "a quotation is not closed");
      if (quote != '\'' && (rest_.starts_with("$(") || rest_.starts_with("`"))) {
        unsupported("a RUN line cannot use command substitution");
      }
      verify(quote != 0 || !rest_.starts_with("\xC2\xA0"), "the line has a no-break space; replace or quote it");
      const char c = next();
      isPattern_ = isPattern_ || (quote == 0 && (c == '*' || c == '?'));
      if (c == '$' && quote != '\'' && variable_.empty()) noteVariable();
      if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
        quote = quote == 0 ? c : '\0';
      } else if (c == '\\' && !rest_.empty() &&
                 (quote == 0 || (quote == '"' && llvm::StringRef("\"\\$`").contains(rest_.front())))) {
        text += next();
      } else {
        text += c;
      }
    }
    return text;
  }

  void noteVariable() {
    const llvm::StringRef name = rest_.drop_front(rest_.starts_with("{") ? 1 : 0).take_while([](char c) {
      return llvm::isAlnum(c) || c == '_';
    });
    if (!name.empty()) variable_ = "$" + name.str();
  }

  char next() {
    const char c = rest_.front();
    rest_ = rest_.drop_front();
    return c;
  }

  llvm::StringRef rest_;
  bool isPattern_ = false;  // of the last word
  std::string variable_;
};

}  // namespace

std::vector<Pipeline> parseCommandLine(std::string_view line) { return Parser(line).parse(); }

std::vector<std::string> splitWords(std::string_view line) {
  std::vector<Pipeline> pipelines = parseCommandLine(line);
  verify(pipelines.size() == 1 && pipelines[0].commands.size() == 1 && pipelines[0].commands[0].redirections.empty(),
         "no shell runs ", quoted(line), ", so it must be one plain command");
  return std::move(pipelines[0].commands[0].words);
}

std::string shellQuoted(std::string_view word) {
  const auto isPlain = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("_-+=.,/:@").contains(c); };
  if (!word.empty() && llvm::all_of(word, isPlain)) return std::string(word);
  return "'" + llvm::join(llvm::split(word, '\''), R"('\'')") + "'";
}

}  // namespace assay
