#include "interpreter/math/cpu.h"

#include <mutex>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include "interpreter/value/error.h"

namespace assay::math {
namespace {

class Threads : public testing::Test {
 protected:
  Threads() { cpuUse().threads = 4; }
  ~Threads() override { cpuUse() = {}; }

  // How many threads the items fall to. Each item must be met once.
  static size_t used(int64_t count, int64_t products) {
    std::mutex mutex;
    std::set<std::thread::id> threads;
    std::vector<int> visits(count);
    inParallel(count, products, [&](int64_t first, int64_t end) {
      const std::scoped_lock lock(mutex);
      threads.insert(std::this_thread::get_id());
      for (int64_t i = first; i < end; ++i) ++visits[i];
    });
    EXPECT_EQ(visits, std::vector(count, 1));
    return threads.size();
  }

  static constexpr int64_t kMuch = int64_t{1} << 60;
};

TEST_F(Threads, StartOnlyForMuchWork) {
  EXPECT_EQ(used(100, 1000), 1);
  EXPECT_EQ(used(101, kMuch), 4);
  EXPECT_EQ(used(3, kMuch), 3);
}

TEST_F(Threads, AreSharedOutAmongNestedLoops) {
  inParallel(2, kMuch, [](int64_t, int64_t) { EXPECT_EQ(used(100, kMuch), 2); });
  EXPECT_EQ(used(100, kMuch), 4);
}

TEST_F(Threads, PassTheirErrorsOn) {
  EXPECT_THROW(inParallel(4, kMuch, [](int64_t first, int64_t) { require(first != 3, "the last"); }), Error);
}

}  // namespace
}  // namespace assay::math
