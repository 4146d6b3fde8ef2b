// A lack of the CPU's memory is an error by value.
#include <malloc.h>
#include <vgeo/checksum.h>

#include <atomic>
#include <cstring>

#include "../../../formats/src/header.h"
#include "runtime/vulkan/host.h"
#include "support/random_asset.h"

namespace {

std::atomic<int64_t> liveBytes = 0;
std::atomic<int64_t> limitBytes = INT64_MAX;

}  // namespace

void* operator new(size_t bytes) {
  void* block = static_cast<int64_t>(bytes) <= limitBytes - liveBytes ? std::malloc(bytes) : nullptr;
  if (block == nullptr) throw std::bad_alloc();
  liveBytes += static_cast<int64_t>(malloc_usable_size(block));
  return block;
}

void operator delete(void* block) noexcept {
  liveBytes -= static_cast<int64_t>(malloc_usable_size(block));
  std::free(block);
}

void operator delete(void* block, size_t) noexcept { operator delete(block); }

namespace vgeo::test {
namespace {

/// Runs `call` with only so much more memory to be had.
auto within(int64_t bytes, const auto& call) {
  const std::shared_ptr<void> lift(nullptr, [](void*) { limitBytes = INT64_MAX; });
  limitBytes = liveBytes + bytes;
  return call();
}

TEST(Memory, TablesAreNotAllocatedAtTheSizeThatAFileClaims) {
  std::vector<uint8_t> file = makeRandomAsset(1, 40);
  Header header{};
  std::memcpy(&header, file.data(), sizeof header);
  header.tableBytes = kTableAllowanceBytes;
  header.headerChecksum = checksum({reinterpret_cast<const uint8_t*>(&header), offsetof(Header, headerChecksum)});
  std::memcpy(file.data(), &header, sizeof header);
  const auto source = makeMemorySource("a.vgeo", file);
  EXPECT_EQ(within(kTableAllowanceBytes / 4, [&] { return AssetReader::open(source); }).error().code,
            ErrorCode::Corrupt);
}

using LackOfMemory = GpuTest;

TEST_F(LackOfMemory, FailsALoadByNameWhereverItStrikes) {
  const auto source = makeMemorySource("large.vgeo", makeRandomAsset(1, 6000));
  Host host(gpu);
  int failures = 0;
  for (int64_t bytes = 256 << 10;; bytes += bytes / 4) {
    const Result<AssetId> loaded = within(bytes, [&] { return host.scene.load(source); });
    if (loaded) break;
    EXPECT_EQ(loaded.error().code, ErrorCode::OutOfMemory);
    EXPECT_TRUE(loaded.error().message.starts_with("large.vgeo")) << loaded.error().message;
    ++failures;
  }
  EXPECT_GT(failures, 2);
}

TEST_F(LackOfMemory, FailsAPlacingAndKeepsAllBeforeIt) {
  Host host(gpu, {.path = Path::Prefetch});
  const AssetId square = check(host.scene.load(cookToSource(makeSquare())));
  uint32_t placed = 0;
  const Error error = within(12 << 20, [&] {
    for (;; ++placed) {
      const Result<InstanceId> id = host.scene.place(square, makeTransform({0.01 * placed, 0, 0}));
      if (!id) return id.error();
    }
  });
  EXPECT_EQ(error.code, ErrorCode::OutOfMemory);
  EXPECT_GT(placed, 10000U);
  EXPECT_EQ(host.frame(unculled(makeCamera(look({0, 0, 5}, {})), 1)).size(), placed);
}

}  // namespace
}  // namespace vgeo::test
