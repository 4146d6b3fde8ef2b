#include "batch/scheduler.h"

#include <gmock/gmock.h>

#include <chrono>
#include <thread>

#include "support/temp_folder.h"

namespace vgeo::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint64_t kMebibyte = 1 << 20;

struct Batch {
  std::vector<TaskEnd> ends;  ///< By task.
  std::vector<size_t> order;
  size_t mostAtOnce = 0;
};

Batch run(const std::vector<Task>& tasks, const Limits& limits) {
  Batch batch{.ends = std::vector<TaskEnd>(tasks.size())};
  runTasks(
      tasks, limits,
      [&](const TaskEnd& end) {
        batch.order.push_back(end.task);
        batch.ends[end.task] = end;
      },
      [&](std::span<const RunningTask> running) { batch.mostAtOnce = std::max(batch.mostAtOnce, running.size()); });
  return batch;
}

std::string tellThreads(const TaskControl& control) { return std::to_string(control.threads); }

std::string takeAWhile(const TaskControl& /*control*/) {
  std::this_thread::sleep_for(200ms);
  return "done";
}

std::string holdMemory(uint64_t bytes, std::chrono::milliseconds time) {
  const std::string memory(bytes, 'x');
  std::this_thread::sleep_for(time);
  return memory.substr(0, 1);
}

TEST(Scheduler, ATaskThatCrashesOrHangsFailsAlone) {
  const auto crash = [](const TaskControl& control) -> std::string {
    control.progress("import", 0);
    std::abort();
  };
  const auto hang = [](const TaskControl&) -> std::string {
    for (;;) std::this_thread::sleep_for(1s);
  };
  const auto leave = [](const TaskControl&) -> std::string { std::_Exit(0); };
  const auto slowButAlive = [](const TaskControl& control) {
    for (int step = 0; step < 30; ++step) {
      control.progress("build", step / 30.0);
      std::this_thread::sleep_for(50ms);
    }
    return std::string(kMebibyte, '\n');
  };
  const Batch batch =
      run({{.run = crash}, {.run = hang}, {.run = leave}, {.run = slowButAlive}}, {.threads = 4, .silenceSeconds = 1});
  EXPECT_THAT(batch.ends[0].failure, AllOf(HasSubstr("crashed"), HasSubstr("import")));
  EXPECT_THAT(batch.ends[1].failure, HasSubstr("without progress"));
  EXPECT_THAT(batch.ends[2].failure, HasSubstr("ended early"));
  EXPECT_EQ(batch.ends[3].failure, "");
  EXPECT_TRUE(batch.ends[3].result == std::string(kMebibyte, '\n'));
}

TEST(Scheduler, StartsTheHeaviestFirst) {
  EXPECT_THAT(run({{1, 0, tellThreads}, {9, 0, tellThreads}, {5, 0, tellThreads}}, {.threads = 1}).order,
              ElementsAre(1, 2, 0));
}

TEST(Scheduler, SharesThreadsByWeightAndKeepsToTheirNumber) {
  EXPECT_EQ(run({{1, 0, tellThreads}}, {.threads = 8}).ends[0].result, "8");
  const Batch shared = run({{1, 0, tellThreads}, {3, 0, tellThreads}}, {.threads = 8});
  EXPECT_EQ(shared.ends[0].result, "2");
  EXPECT_EQ(shared.ends[1].result, "6");
  EXPECT_EQ(run(std::vector<Task>(5, {.run = takeAWhile}), {.threads = 2}).mostAtOnce, 2U);
}

TEST(Scheduler, StartsOnlyWhatIsExpectedToFitInMemory) {
  const Task large{1, 600 * kMebibyte, takeAWhile};
  EXPECT_EQ(run({large, large}, {.threads = 8, .memoryBytes = 1000 * kMebibyte}).mostAtOnce, 1U);
}

TEST(Scheduler, TasksThatOutgrowTheirGuessWaitForEachOther) {
  const TempFolder folder;
  const auto first = [&](const TaskControl&) {
    const std::string memory(200 * kMebibyte, 'x');
    // It holds its memory until the other has filled its own, or has been stopped on the way.
    for (int step = 0; step < 100 && !std::filesystem::exists(folder / "filled"); ++step)
      std::this_thread::sleep_for(20ms);
    std::this_thread::sleep_for(300ms);
    folder.write("first ended", "");
    return memory.substr(0, 1);
  };
  const auto second = [&](const TaskControl&) -> std::string {
    const bool waited = std::filesystem::exists(folder / "first ended");
    const std::string memory(200 * kMebibyte, 'x');
    folder.write("filled", memory.substr(0, 1));
    if (!waited) std::this_thread::sleep_for(10s);
    return waited ? "waited" : "ran beside it";
  };
  const Batch batch = run({{.run = first}, {.run = second}}, {.threads = 2, .memoryBytes = 380 * kMebibyte});
  EXPECT_EQ(batch.ends[0].result, "x");
  EXPECT_EQ(batch.ends[1].result, "waited");
}

TEST(Scheduler, ATaskThatIsOverTheLimitByItselfFailsWithTheFigure) {
  const Task greedy{.run = [](const TaskControl&) { return holdMemory(200 * kMebibyte, 10s); }};
  EXPECT_THAT(run({greedy}, {.memoryBytes = 100 * kMebibyte}).ends[0].failure, HasSubstr("--memory-limit is 100 MiB"));
}

}  // namespace
}  // namespace vgeo::test
