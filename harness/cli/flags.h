// The flags of one command, bound to the variables that they set.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace assay {

class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag required() const;
  Flag needs(Flag other) const;
  Flag excludes(Flag other) const;
  Flag oneOf(const std::vector<std::string>& words) const;
  Flag positive() const;
  Flag upTo(int64_t most) const;  // from 1
  Flag showsDefault() const;
  Flag takes(const std::string& placeholder) const;
  Flag listedUnder(const std::string& heading) const;

 private:
  CLI::Option* option_;
};

class Flags {
 public:
  // The heading of the flags that say which cases run and where their results go, and so change none.
  static constexpr const char* kReporting = "Reporting";

  Flags(const std::string& command, const std::string& help, const std::string& example);
  Flags(const Flags&) = delete;
  Flags& operator=(const Flags&) = delete;
  ~Flags();

  // T is a string or a number. A name in capitals is a positional argument.
  template <class T>
  Flag add(const std::string& name, T& value, const std::string& help);
  // A flag takes one value each time that it is given. The value is never split, whatever brackets or commas it has.
  Flag add(const std::string& name, std::vector<std::string>& values, const std::string& help);
  Flag add(const std::string& name, bool& isGiven, const std::string& help);
  // Takes a value only after `=`. Without one, `take` gets "true".
  Flag addSwitch(const std::string& name, std::function<void(const std::string&)> take, const std::string& help);
  Flag addLimit(const std::string& name, int64_t& value, const std::string& help, int64_t most = INT64_MAX / 2);

  // False if the words only ask for help. Wrong usage is an ill-formed input.
  bool parse(std::vector<std::string> words);
  std::string help() const;

  // The flags that were given and can change a result, as words of a command, apart from those in `without`.
  std::string deciding(const std::vector<std::string>& without = {}) const;

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace assay
