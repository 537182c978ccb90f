#include "harness/cli/flags.h"

#include <CLI/CLI.hpp>

#include "harness/engines/shell.h"
#include "interpreter/value/error.h"
#include "interpreter/value/suggestion.h"

namespace assay {
namespace {

// A mistyped flag comes before any other complaint, since it may be why a required one is missing.
void refuseUnknownFlags(const CLI::App& app, const std::string& hint) {
  for (const std::string& word : app.remaining()) {
    if (!word.starts_with('-') || word == "-" || word == "--") continue;
    std::vector<std::string> flags;
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
    }
    const std::string typed = word.substr(0, word.find('='));
    const std::string meant = suggestion(typed, flags);
    invalid("there is no flag ", typed, meant.empty() ? hint : meant);
  }
}

}  // namespace

Flag Flag::required() const { return Flag(option_->required()); }
Flag Flag::needs(Flag other) const { return Flag(option_->needs(other.option_)); }
Flag Flag::excludes(Flag other) const { return Flag(option_->excludes(other.option_)); }
Flag Flag::oneOf(const std::vector<std::string>& words) const { return Flag(option_->check(CLI::IsMember(words))); }
Flag Flag::upTo(int64_t most) const { return Flag(option_->check(CLI::Range(int64_t{1}, most).description(""))); }
Flag Flag::showsDefault() const { return Flag(option_->capture_default_str()); }
Flag Flag::takes(const std::string& placeholder) const { return Flag(option_->type_name(placeholder)); }
Flag Flag::listedUnder(const std::string& heading) const { return Flag(option_->group(heading)); }

// CLI11's own would spell out the largest double.
Flag Flag::positive() const {
  return Flag(option_->check([](const std::string& word) {
    return std::strtod(word.c_str(), nullptr) > 0 ? "" : word + " is not a positive number";
  }));
}

Flags::Flags(const std::string& command, const std::string& help, const std::string& example)
    : app_(std::make_unique<CLI::App>(help, "assay " + command)) {
  app_->footer("Example: assay " + example);
}

Flags::~Flags() = default;

template <class T>
Flag Flags::add(const std::string& name, T& value, const std::string& help) {
  return Flag(app_->add_option(name, value, help));
}
template Flag Flags::add(const std::string&, std::string&, const std::string&);
template Flag Flags::add(const std::string&, int64_t&, const std::string&);
template Flag Flags::add(const std::string&, uint64_t&, const std::string&);
template Flag Flags::add(const std::string&, double&, const std::string&);

Flag Flags::add(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  if (!name.starts_with('-')) return Flag(app_->add_option(name, values, help));
  return Flag(app_->add_option(name, help)
                  ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
                  ->each([&values](const std::string& value) { values.push_back(value); }));
}

Flag Flags::add(const std::string& name, bool& isGiven, const std::string& help) {
  return Flag(app_->add_flag(name, isGiven, help));
}

Flag Flags::addSwitch(const std::string& name, std::function<void(const std::string&)> take, const std::string& help) {
  return Flag(app_->add_flag(name)->description(help)->each(std::move(take)));
}

Flag Flags::addLimit(const std::string& name, int64_t& value, const std::string& help, int64_t most) {
  return add(name, value, help).upTo(most).showsDefault().listedUnder("Limits");
}

bool Flags::parse(std::vector<std::string> words) {
  std::ranges::reverse(words);
  try {
    app_->parse(words);
    return true;
  } catch (const CLI::CallForHelp&) {
    return false;
  } catch (const CLI::ParseError& error) {
    const std::string hint = concat("; see ", app_->get_name(), " --help");
    refuseUnknownFlags(*app_, hint);
    invalid(error.what(), hint);
  }
}

std::string Flags::help() const { return app_->help(); }

std::string Flags::deciding(const std::vector<std::string>& without) const {
  std::string words;
  for (const CLI::Option* option : app_->get_options()) {
    const std::string name = option->get_name();
    if (option->get_positional() || option->get_group() == kReporting || std::ranges::count(without, name) > 0)
      continue;
    for (const std::string& value : option->results()) {
      const bool isSwitch = option->get_expected_max() == 0;
      words += concat(" ", name,
                      !isSwitch         ? " " + shellQuoted(value)
                      : value == "true" ? ""
                                        : "=" + shellQuoted(value));
    }
  }
  return words;
}

}  // namespace assay
