#include "harness/fuzz/campaign/lore.h"

namespace assay::fuzz {
namespace {

template <class Items>
void keepNew(Items& given, Items& known) {
  std::erase_if(given, [&](const auto& item) { return !known.insert(item).second; });
}

}  // namespace

void Lore::absorb(Lesson& lesson) {
  keepNew(lesson.refusals.accepted, refusals.accepted);
  keepNew(lesson.refusals.refused, refusals.refused);
  keepNew(lesson.changes, changes);
  if (!lesson.guilty.empty()) ++strikes[lesson.guilty];
  if (lesson.changes.empty()) {
    lesson.program.clear();
    lesson.drawn.clear();
  } else {
    kept.push_back(std::make_shared<Lesson>(Lesson{.drawn = lesson.drawn, .program = lesson.program}));
  }
}

}  // namespace assay::fuzz
