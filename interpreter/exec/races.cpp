#include "interpreter/exec/races.h"

namespace assay {

// In pages, so that a loop over a corner of a large buffer costs little.
struct Visits {
  struct Visit {
    int64_t time : 63 = 0;
    bool isAtomic : 1 = false;
    ir::Op op;
  };
  struct Element {
    Visit reader;
    Visit writer;
  };
  static constexpr int64_t kPage = 256;

  explicit Visits(int64_t size) : size(size), pages(size / kPage + 1) {}

  Element& at(int64_t element) {
    std::vector<Element>& page = pages[element / kPage];
    if (page.empty()) page.resize(std::min(kPage, size));
    return page[element % kPage];
  }

  int64_t size;
  std::vector<std::vector<Element>> pages;
};

const Schedule::Loop* Schedule::loopApartFrom(int64_t time) const {
  const auto found =
      std::ranges::find_if(loops_, [&](const Loop& loop) { return time >= loop.start && time < loop.iterationStart; });
  return found == loops_.end() ? nullptr : &*found;
}

// An atomic read comes with an atomic write, which speaks for both.
void Schedule::visit(const Buffer& buffer, int64_t first, int64_t end, ir::Op op, Use use) {
  Allocation& memory = *buffer.allocation;
  if (use == Use::atomicRead || memory.kind == Allocation::Kind::constant) return;
  if (memory.visits == nullptr) memory.visits = std::make_shared<Visits>(memory.data.size());
  const Visits::Visit present{now_, use == Use::atomicWrite, op};
  for (int64_t at = first; at < end; ++at) {
    const auto race = [&](const Visits::Visit& other, const char* verb, const Loop& loop) {
      buffer.refuse(concat("a race: this ", use == Use::read ? "reads" : "writes", " element ", at,
                           " of a buffer, which another iteration of a parallel loop ", verb),
                    {{concat("the other iteration ", verb, " it here"), other.op.location()},
                     {"the loop is here", loop.op.location()}});
    };
    auto& [reader, writer] = memory.visits->at(at);
    const Loop* const writing = loopApartFrom(writer.time);
    const Loop* const reading = loopApartFrom(reader.time);
    if (writing != nullptr && !(writer.isAtomic && present.isAtomic)) race(writer, "writes", *writing);
    if (use == Use::read) {
      if (reading == nullptr) reader = present;
    } else {
      if (reading != nullptr) race(reader, "reads", *reading);
      // Within an iteration, a plain write is the one that others can race with.
      const bool keepsPlain = present.isAtomic && !writer.isAtomic && writer.time >= loops_.back().iterationStart;
      if (writing == nullptr && !keepsPlain) writer = present;
    }
  }
}

bool Schedule::hasConcurrentWriter(const Allocation& memory, int64_t element) const {
  return memory.visits != nullptr && loopApartFrom(memory.visits->at(element).writer.time) != nullptr;
}

ParallelLoop::ParallelLoop(Context& context, ir::Op op) : schedule_(context.state<Schedule>()) {
  const int64_t start = ++schedule_.now_;
  schedule_.loops_.push_back({op, start, start});
}

}  // namespace assay
