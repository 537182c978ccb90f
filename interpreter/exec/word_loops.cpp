#include "interpreter/exec/word_loops.h"

#include <algorithm>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include "interpreter/exec/code.h"
#include "interpreter/exec/races.h"
#include "interpreter/exec/steering.h"
#include "interpreter/math/cpu.h"

namespace assay {

// A block in which each value is a register.
struct WordCode {
  enum class Kind : uint8_t { function, choice, load, store };
  struct Instruction {
    Kind kind;
    uint32_t result;
    std::array<uint32_t, 3> operands;  // of an access, the value that is stored and the position among the sites
    math::WordFunction function;
  };
  struct Site {
    uint32_t slot;  // of the memref
    ElementType element;
    bool writes;
    ir::AffineMap map;  // whose inputs are registers
  };

  std::vector<ElementType> types;  // of the registers, of which the arguments come first
  std::vector<uint64_t> constants;
  std::vector<std::pair<uint32_t, uint32_t>> captures;  // slots from outside, with their registers
  std::vector<Instruction> instructions;
  std::vector<Site> sites;
  std::vector<uint32_t> results;
  size_t argumentCount = 0;
  int64_t steps = 0;
};

namespace {

using math::Extension;

bool isWord(const Type& type) {
  return type.form <= Type::Form::scalar && type.shape == Shape() && type.element.bytes() <= 8 &&
         type.element.is(kBoolean | kInteger | kReal);
}

bool isPlain(const Tensor& value, ElementType type) {
  return value.type() == type && value.isInline() && !value.unspecified();
}

class Translator {
 public:
  std::shared_ptr<const WordCode> translate(const BlockCode& block) {
    for (uint32_t slot = block.arguments.firstSlot; const Type* type : block.arguments.types) define(slot++, *type);
    code_.argumentCount = code_.types.size();
    code_.steps = std::ssize(block.steps);
    for (const Step& step : std::span(block.steps).first(block.steps.size() - 1)) add(step);
    const Step& last = block.steps.back();
    for (size_t i = 0; i < last.operands.size(); ++i) code_.results.push_back(operand(last, i));
    const bool returns = last.row != nullptr && !last.row->bind;
    return fits_ && returns ? std::make_shared<WordCode>(std::move(code_)) : nullptr;
  }

 private:
  uint32_t define(uint32_t slot, const Type& type) {
    fits_ = fits_ && isWord(type);
    code_.types.push_back(type.element);
    code_.constants.push_back(0);
    return registers_[slot] = code_.types.size() - 1;
  }

  uint32_t result(const Step& step) { return define(step.results.firstSlot, *step.results.types.at(0)); }

  uint32_t operand(const Step& step, size_t index) {
    const uint32_t slot = step.operands.at(index).slot;
    if (!registers_.contains(slot)) code_.captures.emplace_back(slot, define(slot, *step.operandTypes[index]));
    return registers_[slot];
  }

  uint32_t operand(const Step& step, size_t index, ElementType type) {
    const uint32_t found = operand(step, index);
    fits_ = fits_ && code_.types[found] == type;
    return found;
  }

  void add(const Step& step) {
    using enum WordCode::Kind;
    const ElementType type = step.results.scalar;
    if (!step.kernel || step.shortcut.index() == 0) {
      fits_ = false;
    } else if (const auto* constant = std::get_if<Tensor>(&step.shortcut)) {
      const uint32_t made = result(step);
      fits_ = fits_ && !constant->unspecified();
      if (fits_) code_.constants[made] = Extension(type)(math::bitsOf(*constant));
    } else if (std::holds_alternative<Identity>(step.shortcut)) {
      const uint32_t same = operand(step, 0, type);
      registers_[step.results.firstSlot] = same;
    } else if (const auto* word = std::get_if<math::WordFunction>(&step.shortcut)) {
      const std::array<uint32_t, 3> operands{operand(step, 0, word->operandType),
                                             operand(step, step.operands.size() - 1, word->operandType)};
      code_.instructions.push_back({function, result(step), operands, *word});
    } else if (std::holds_alternative<Choice>(step.shortcut)) {
      const std::array operands{operand(step, 0, dtype::i1), operand(step, 1, type), operand(step, 2, type)};
      code_.instructions.push_back({choice, result(step), operands});
    } else {
      addAccess(step, *std::get<std::shared_ptr<const ElementAccess>>(step.shortcut));
    }
  }

  void addAccess(const Step& step, const ElementAccess& access) {
    const ElementType element = step.operandTypes[access.memref]->element;
    WordCode::Site site{step.operands[access.memref].slot, element, access.memref == 1, access.map};
    for (ir::AffineSum& index : site.map.results) {
      for (ir::AffineSum::Term& term : index.terms)
        term.input = operand(step, access.memref + 1 + term.input, dtype::index);
    }
    const auto number = static_cast<uint32_t>(code_.sites.size());
    if (site.writes) {
      code_.instructions.push_back({WordCode::Kind::store, 0, {operand(step, 0, element), number}});
    } else {
      code_.instructions.push_back({WordCode::Kind::load, result(step), {0, number}});
    }
    code_.sites.push_back(std::move(site));
  }

  WordCode code_;
  llvm::DenseMap<uint32_t, uint32_t> registers_;  // by slot
  bool fits_ = true;
};

const WordCode* wordsOf(const Context& context, const Routine& routine) {
  RegionCode* const region = routine.code();
  if (region == nullptr || region->blocks.size() != 1 || context.options().observer != nullptr) return nullptr;
  if (!region->words) region->words = Translator().translate(region->blocks[0]);
  return region->words->get();
}

[[gnu::always_inline]] inline uint64_t readWord(const std::byte* from, int bytes) {
  const auto as = [&](auto word) -> uint64_t {
    std::memcpy(&word, from, sizeof(word));
    return word;
  };
  return bytes == 4 ? as(uint32_t()) : bytes == 8 ? as(uint64_t()) : bytes == 2 ? as(uint16_t()) : as(uint8_t());
}

[[gnu::always_inline]] inline void writeWord(std::byte* to, int bytes, uint64_t word) {
  const auto as = [&](auto narrow) { std::memcpy(to, &narrow, sizeof(narrow)); };
  bytes == 4   ? as(static_cast<uint32_t>(word))
  : bytes == 8 ? as(word)
  : bytes == 2 ? as(static_cast<uint16_t>(word))
               : as(static_cast<uint8_t>(word));
}

// A block's registers and memory, during one loop.
class Machine {
 public:
  explicit Machine(const WordCode& code) : code_(code), registers_(code.constants.begin(), code.constants.end()) {}

  // False unless all that the block takes from outside is ordinary.
  bool enter(Context& context) {
    for (const auto& [slot, number] : code_.captures) {
      if (!set(number, context.frame[slot])) return false;
    }
    if (code_.sites.empty()) return true;
    if (context.state<Schedule>().isParallel() || steeringMark(context) != Mark::defined) return false;
    for (const WordCode::Site& site : code_.sites) {
      const Tensor& memref = context.frame[site.slot];
      if (memref.type() != dtype::buffer || memref.unspecified() || !isOrdinary(bufferOf(memref), site)) return false;
      // Shared elements move when they are first written, so no address is taken before.
      if (site.writes) bufferOf(memref).allocation->data.mutableData();
    }
    for (const WordCode::Site& site : code_.sites) {
      const Buffer& buffer = bufferOf(context.frame[site.slot]);
      Tensor& data = buffer.allocation->data;
      places_.push_back({&buffer, site.map.results, static_cast<const std::byte*>(data.data()),
                         site.writes ? static_cast<std::byte*>(data.mutableData()) : nullptr, site.element.bytes(),
                         Extension(site.element)});
    }
    return true;
  }

  // False unless the state is plain.
  bool take(const Tensors& state, size_t firstArgument) {
    if (firstArgument + state.size() != code_.argumentCount) return false;
    for (size_t i = 0; i < state.size(); ++i) {
      if (!set(firstArgument + i, state[i])) return false;
    }
    return true;
  }

  bool gives(const Tensors& state) const {
    return std::ranges::equal(
        code_.results, state, {}, [&](uint32_t number) { return code_.types[number]; }, &Tensor::type);
  }

  uint64_t& argument(size_t index) { return registers_[index]; }
  uint64_t result(size_t index) const { return registers_[code_.results[index]]; }

  // False if the trip is not for words. Memory is then as it was.
  [[gnu::always_inline]] bool run() {
    uint64_t* const registers = registers_.data();
    const WordCode::Instruction* next = code_.instructions.data();
    try {
      for (const auto* const end = next + code_.instructions.size(); next != end; ++next) {
        const auto [x, y, z] = next->operands;
        if (next->kind == WordCode::Kind::function) {
          registers[next->result] = next->function(registers[x], registers[y]);
        } else if (next->kind == WordCode::Kind::choice) {
          registers[next->result] = registers[registers[x] != 0 ? y : z];
        } else if (!locate(places_[y]) || (next->kind == WordCode::Kind::load && !load(places_[y], next->result))) {
          return takeBack(next);
        } else if (next->kind == WordCode::Kind::store) {
          store(places_[y], registers[x]);
        }
      }
    } catch (const Error&) {
      return takeBack(next);
    }
    return true;
  }

 private:
  struct Place {
    const Buffer* buffer;
    std::span<const ir::AffineSum> indices;
    const std::byte* elements;
    std::byte* writable;
    int bytes;
    Extension extension;
    // Of the last access, and what a store found there.
    int64_t position = 0;
    uint64_t overwritten = 0;
    Mark overwrittenMark = Mark::defined;
  };

  static bool isOrdinary(const Buffer& buffer, const WordCode::Site& site) {
    const Allocation& memory = *buffer.allocation;
    if (memory.freedAt || !(site.writes ? memory.wasWritten : memory.wasRead) || buffer.isEmpty()) return false;
    const auto [least, most] = buffer.reach();
    return buffer.element == site.element && memory.data.type() == site.element && buffer.lanes.empty() &&
           buffer.sizes.size() == site.map.results.size() && buffer.base == 0 && least >= 0 &&
           most < memory.data.size();
  }

  bool set(size_t number, const Tensor& value) {
    if (!isPlain(value, code_.types[number])) return false;
    registers_[number] = Extension(value.type())(math::bitsOf(value));
    return true;
  }

  [[gnu::always_inline]] bool locate(Place& place) const {
    const Buffer& buffer = *place.buffer;
    int64_t position = buffer.offset;
    for (size_t axis = 0; const ir::AffineSum& sum : place.indices) {
      uint64_t index = sum.constant;
      for (const auto [input, factor] : sum.terms) index += factor * registers_[input];
      if (index >= static_cast<uint64_t>(buffer.sizes[axis])) return false;
      position += static_cast<int64_t>(index) * buffer.strides[axis++];
    }
    place.position = position;
    return true;
  }

  [[gnu::always_inline]] bool load(const Place& place, uint32_t number) {
    const Allocation& memory = *place.buffer->allocation;
    registers_[number] = place.extension(readWord(place.elements + place.position * place.bytes, place.bytes));
    return memory.markedCount == 0 || memory.marks[place.position] == Mark::defined;
  }

  [[gnu::always_inline]] static void store(Place& place, uint64_t word) {
    Allocation& memory = *place.buffer->allocation;
    std::byte* const target = place.writable + place.position * place.bytes;
    place.overwritten = readWord(target, place.bytes);
    place.overwrittenMark = memory.markedCount == 0 ? Mark::defined : memory.marks[place.position];
    writeWord(target, place.bytes, word);
    if (place.overwrittenMark != Mark::defined) memory.setMark(place.position, Mark::defined);
  }

  [[gnu::cold]] bool takeBack(const WordCode::Instruction* failed) {
    while (failed-- != code_.instructions.data()) {
      if (failed->kind != WordCode::Kind::store) continue;
      const Place& place = places_[failed->operands[1]];
      writeWord(place.writable + place.position * place.bytes, place.bytes, place.overwritten);
      place.buffer->allocation->setMark(place.position, place.overwrittenMark);
    }
    return false;
  }

  const WordCode& code_;
  llvm::SmallVector<uint64_t, 32> registers_;
  llvm::SmallVector<Place, 6> places_;
};

// Returns how many of the trips it has taken.
int64_t continueCounting(Context& context, const Routine& body, int64_t counter, int64_t step, int64_t trips,
                         Tensors& state) {
  const WordCode* const code = trips >= math::cpuUse().leastTrips ? wordsOf(context, body) : nullptr;
  if (code == nullptr) return 0;
  Machine machine(*code);
  if (!machine.take(state, 1) || !machine.gives(state) || !machine.enter(context)) return 0;
  const Extension extension(code->types[0]);
  llvm::SmallVector<uint64_t> next(state.size());
  int64_t taken = 0;
  for (; taken < trips; ++taken, counter += step) {
    machine.argument(0) = extension(counter);
    if (!machine.run()) break;
    context.step(code->steps);
    for (size_t i = 0; i < next.size(); ++i) next[i] = machine.result(i);
    for (size_t i = 0; i < next.size(); ++i) machine.argument(i + 1) = next[i];
  }
  for (size_t i = 0; i < state.size(); ++i) math::setBits(state[i], machine.argument(i + 1));
  return taken;
}

}  // namespace

void continueWhile(Context& context, int64_t trips, const Routine& condition, const Routine& body, Tensors& state) {
  const WordCode* const test = trips == math::cpuUse().leastTrips ? wordsOf(context, condition) : nullptr;
  const WordCode* const code = test != nullptr ? wordsOf(context, body) : nullptr;
  if (code == nullptr || !test->sites.empty() || test->types[test->results.at(0)] != dtype::i1) return;
  for (size_t i = 1; i < test->results.size(); ++i) {
    if (test->results[i] != i - 1) return;
  }
  Machine tester(*test);
  Machine machine(*code);
  if (!tester.take(state, 0) || !machine.take(state, 0) || !machine.gives(state) || !tester.enter(context) ||
      !machine.enter(context))
    return;
  const size_t count = state.size();
  while (tester.run() && tester.result(0) != 0 && machine.run()) {
    context.step(test->steps + code->steps);
    for (size_t i = 0; i < count; ++i) tester.argument(i) = machine.result(i);
    for (size_t i = 0; i < count; ++i) machine.argument(i) = tester.argument(i);
  }
  for (size_t i = 0; i < count; ++i) math::setBits(state[i], machine.argument(i));
}

void runCounting(Context& context, const Routine& body, ElementType type, CounterRange counter, Tensors& state) {
  const auto [first, end, step] = counter;
  for (__int128 i = first; i < end; i += step) {
    Tensor value(type);
    math::setBits(value, Extension(type)(static_cast<uint64_t>(i)));
    state.insert(state.begin(), std::move(value));
    body.transform(context, state);
    // The first trip has bound the ops, and held their values against their types.
    if (i != first) continue;
    const auto left = static_cast<int64_t>(std::min<__int128>((end - i - 1) / step, INT64_MAX));
    i +=
        step * continueCounting(context, body, static_cast<int64_t>(i + step), static_cast<int64_t>(step), left, state);
  }
}

}  // namespace assay
