#include "harness/diff/transcript.h"

#include <charconv>
#include <cmath>

#include <llvm/ADT/StringExtras.h>

#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using Kind = PrintedPiece::Kind;

const Observable kText{Observable::Kind::printedText};

// In the widest of their types.
Tensor joined(const Tensors& numbers) {
  const ElementType type = std::ranges::max(numbers, {}, [](const Tensor& x) { return x.type().bits(); }).type();
  Tensor all(type, {std::ssize(numbers)});
  auto* next = static_cast<std::byte*>(all.mutableData());
  for (const Tensor& number : numbers) {
    convertElements(number.type(), number.data(), type, next, 1);
    next += type.bytes();
  }
  joinMarks(numbers, all);
  return all;
}

// Of the numbers that have the same six digits as the engine's, the one that is nearest to ours.
double nearest(double printed, double ours) {
  if (!std::isfinite(printed) || !std::isfinite(ours) || printed == 0) return printed;
  const double halfDigit = 0.5 * std::pow(10.0, std::floor(std::log10(std::abs(printed))) - 5);
  return std::clamp(ours, printed - halfDigit, printed + halfDigit);
}

// Takes from `rest` the number that stands where we printed `ours`. `next` is what should follow it.
Tensor takeNumber(llvm::StringRef& rest, const PrintedPiece& ours, llvm::StringRef next) {
  if (rest.starts_with(ours.text + next.str())) {
    rest = rest.drop_front(ours.text.size());
    return withoutMarks(ours.value);
  }
  if (ours.value.type().is(kReal)) {
    double value = 0;
    const auto [end, fault] = std::from_chars(rest.begin(), rest.end(), value);
    if (fault != std::errc()) return {};
    rest = rest.drop_front(end - rest.begin());
    return fromScalar(ours.value.type(), nearest(value, scalarReal(ours.value)));
  }
  const bool isNegative = rest.consume_front("-");
  uint64_t magnitude = 0;
  if (rest.consumeInteger(10, magnitude)) return {};
  return fromScalar(dtype::i64, isNegative ? 0 - magnitude : magnitude);
}

// Where the text leaves the pattern, the rest of it stays text.
std::vector<PrintedPiece> readByPattern(llvm::StringRef rest, const std::vector<PrintedPiece>& pattern) {
  std::vector<PrintedPiece> pieces;
  for (size_t i = 0; i < pattern.size(); ++i) {
    PrintedPiece piece = pattern[i];
    const bool isTextNext = i + 1 < pattern.size() && pattern[i + 1].kind == Kind::text;
    const llvm::StringRef next = isTextNext ? llvm::StringRef(pattern[i + 1].text) : "";
    if (piece.kind == Kind::text && !rest.consume_front(piece.text)) break;
    if (piece.kind == Kind::aside) rest = rest.substr(rest.find(next));
    if (piece.kind == Kind::open) rest = "";
    if (piece.kind == Kind::number) piece.value = takeNumber(rest, pattern[i], next);
    if (piece.kind == Kind::number && !piece.value) break;
    pieces.push_back(std::move(piece));
  }
  pieces.push_back({Kind::text, rest.str()});
  return pieces;
}

}  // namespace

void observePrinted(Behavior& behavior) {
  if (behavior.printed.empty()) return;
  std::string text;
  std::map<Observable, Tensors> numbers;
  size_t line = 1;
  bool endsOpen = false;
  for (const PrintedPiece& piece : behavior.printed) {
    if (piece.kind == Kind::open) {
      endsOpen = true;
      break;
    }
    if (piece.kind == Kind::text) {
      text += piece.text;
      line += std::ranges::count(piece.text, '\n');
    } else if (piece.kind == Kind::number) {
      text += '#';
      const bool isReal = piece.value.type().is(kReal);
      numbers[{isReal ? Observable::Kind::printedFloats : Observable::Kind::printedIntegers, line}].push_back(
          piece.value);
    }
  }
  std::vector<std::string> lines;
  for (const llvm::StringRef each : llvm::split(text, '\n')) lines.push_back(each.str());
  const Shape shape{std::ssize(lines)};
  Tensor layout = fromStrings(shape, std::move(lines));
  if (endsOpen) layout.setMarks(Mark::shapeless);
  behavior.observe(kText, layout);
  for (const auto& [name, values] : numbers) behavior.observe(name, joined(values));
}

void alignPrinted(Behavior& before, Behavior& after, bool hasEngine) {
  if (hasEngine && after.printed.empty()) {
    if (!before.printed.empty()) before.unseen.push_back(kText);
    return;
  }
  if (hasEngine) {
    if (before.printed.empty() && after.printed[0].text.empty()) return;
    after.printed = readByPattern(after.printed[0].text, before.printed);
    observePrinted(after);
  }
  for (const auto& [one, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    if (one->printed.empty() && !other->printed.empty()) one->observe(kText, fromStrings({1}, {""}));
  }
}

}  // namespace assay
