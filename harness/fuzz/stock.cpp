#include "harness/fuzz/stock.h"

#include <algorithm>
#include <filesystem>

#include <re2/re2.h>

#include "harness/inputs/entry.h"
#include "harness/inputs/flow.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"

namespace assay::fuzz {
namespace {

std::string signatureOf(ir::Op op) {
  std::string signature = concat(op.dialect(), op.results().size(), " ", op.regions().size());
  for (const ir::Value operand : op.operands()) {
    const Type& type = operand.type();
    signature += concat(" ", type.element, type.shape && type.shape->empty() ? "" : "[]");
  }
  for (const ir::Attribute& attribute : op.attributes()) signature += concat(" ", attribute.name());
  return signature;
}

bool isPlain(const Type* type) {
  return type->form <= Type::Form::buffer && type->element.storage() != Storage::handle && !type->element.is(kOpaque);
}

bool suits(ir::Function function, const Dialect& dialect) {
  return function.isPublic() && function.regions()[0].blocks().size() == 1 &&
         (dialect.isUpstream || !function.resultTypes().empty()) &&
         std::ranges::count(function.nestedOps(), dialect.name, &ir::Op::dialect) > 0 &&
         std::ranges::all_of(function.argumentTypes(), isPlain) && std::ranges::all_of(function.resultTypes(), isPlain);
}

// With one boolean flipped, or one whole number a little larger or smaller. The attribute may be of a dialect that
// nothing here knows, so its text is all that there is to change.
std::string nudged(std::string text, Random& random) {
  static const RE2 kWord(R"(\b(true|false|\d{1,9})\b)");
  std::vector<re2::StringPiece> words;
  re2::StringPiece rest(text);
  for (re2::StringPiece word; RE2::FindAndConsume(&rest, kWord, &word);) words.push_back(word);
  if (words.empty()) return text;
  const re2::StringPiece word = random.pick(words);
  const std::string other = word == "true" ? "false"
                            : word == "false"
                                ? "true"
                                : concat(std::abs(std::stoll(std::string(word)) + random.pick({-1, 1, 2})));
  return text.replace(word.data() - text.data(), word.size(), other);
}

}  // namespace

AttributeTexts attributesOf(ir::Op op) {
  AttributeTexts attributes;
  for (const ir::Attribute& attribute : op.attributes()) attributes.emplace_back(attribute.name(), attribute.text());
  return attributes;
}

Stock::Stock(const std::vector<std::string>& files, const Dialect& dialect) : dialect_(dialect) {
  for (const std::string& file : files) {
    // A mutant of a known bug would only find it again.
    const std::filesystem::path whole = std::filesystem::absolute(file);
    if (std::ranges::count(whole, "engine_bugs") > 0) continue;
    const ir::Source source = ir::openFile(file);
    for (const ir::Source& part : ir::splitSource(source)) {
      try {
        const ir::Module module = ir::load(part);
        for (const ir::Function function : module.functions()) {
          if (suits(function, dialect)) add(function);
        }
      } catch (const Error& error) {
        if (error.kind == ErrorKind::internal) throw;
      }
    }
  }
  verify(!cases_.empty(), "--mutate: there is no case that has an op of this dialect");
}

Stock::Stock(const ir::Source& program, const Dialect& dialect) : dialect_(dialect) {
  add(findEntry(ir::load(program), ""));
}

void Stock::add(ir::Function function) {
  cases_.push_back({concat(function.location().file, "::@", function.symbol()), ir::standaloneText(function),
                    inputsInAttributes(function)});
  const auto note = [](auto& list, const auto& item) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  };
  for (const ir::Op op : function.nestedOps()) {
    if (isConstant(op)) continue;
    note(opsBySignature_[signatureOf(op)], std::string(op.name()));
    for (const auto& attribute : attributesOf(op)) note(attributesByOp_[std::string(op.name())], attribute);
  }
}

std::string Stock::otherName(ir::Op op, Random& random) const {
  const auto found = opsBySignature_.find(signatureOf(op));
  return found == opsBySignature_.end() ? std::string(op.name()) : random.pick(found->second);
}

AttributeTexts Stock::otherAttributes(ir::Op op, Random& random) const {
  AttributeTexts attributes = attributesOf(op);
  const auto elsewhere = attributesByOp_.find(op.name());
  if (!attributes.empty() && (elsewhere == attributesByOp_.end() || random.chance(0.5))) {
    std::string& text = attributes[random.between(0, std::ssize(attributes) - 1)].second;
    text = nudged(text, random);
  } else if (elsewhere != attributesByOp_.end()) {
    const auto& taken = random.pick(elsewhere->second);
    std::erase_if(attributes, [&](const auto& attribute) { return attribute.first == taken.first; });
    attributes.push_back(taken);
  }
  return attributes;
}

}  // namespace assay::fuzz
