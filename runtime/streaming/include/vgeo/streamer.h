// Decides which pages live where in a pool of fixed size. It knows no graphics API: it is told what is wanted, and
// answers once a frame with what to copy where. After every update, any cut of the resident groups is whole.
#pragma once

#include <vgeo/asset_reader.h>
#include <vgeo/cut.h>
#include <vgeo/job_system.h>

namespace vgeo {

inline constexpr uint64_t kMaxPoolBytes = uint64_t{1} << 40;

struct StreamerOptions {
  /// Rounded down to whole slots of VGEO_PAGE_BYTES, and at least one. Root pages share slots; no page crosses two.
  uint64_t poolBytes = uint64_t{256} << 20;
  /// The most that one update uploads, root pages included. At least VGEO_PAGE_BYTES.
  uint64_t uploadBytesPerFrame = uint64_t{16} << 20;
  /// When the update of frame N is called, frame N - framesInFlight must have ended.
  uint32_t framesInFlight = 2;
  /// The threads that read and decode if `jobs` is empty. With 0, the calling thread does.
  uint32_t workerThreads = 2;
  JobSystem jobs;
};

/// A loaded asset. `index` is small and is used again after an unload, so it may index the caller's tables.
struct AssetId {
  uint32_t index = kNone;
  uint32_t generation = 0;
  bool operator==(const AssetId&) const = default;
};

enum class AssetState {
  Unloaded,  ///< Or never loaded.
  Opening,   ///< Its tables and root pages are being read.
  Opened,    ///< Its tables can be used. Its root pages wait for their upload.
  Ready,     ///< It can be drawn.
  Failed,    ///< It could not be opened, or its root pages don't fit. Unload it.
};

/// What one frame must do before it selects. No page, group or mesh is named twice.
struct StreamingUpdate {
  struct Upload {
    AssetId asset;
    uint32_t page = 0;
    uint64_t poolOffset = 0;  ///< In bytes, a multiple of 16. No frame in flight reads there.
    std::vector<uint32_t> words;
  };
  struct GroupChange {
    AssetId asset;
    uint32_t group = 0;  ///< Into Asset::groups. Every group starts absent, and an unload reports nothing.
    bool resident = false;
  };
  struct MeshChange {
    AssetId asset;
    uint32_t mesh = 0;
    uint32_t wholeFromLevel = 0;  ///< As firstWholeLevel gives it.
  };
  struct Failure {
    AssetId asset;
    uint32_t page = kNone;  ///< This page and all that depend on it stay absent. kNone: the asset has Failed.
    Error error;
  };

  std::vector<AssetId> opened;  ///< Those of loadAsync that have become Opened.
  std::vector<AssetId> ready;   ///< Their root groups and all their meshes are among this update's changes.
  std::vector<Upload> uploads;
  std::vector<GroupChange> groups;
  std::vector<MeshChange> meshes;
  std::vector<Failure> failures;
};

struct StreamingStats {
  uint64_t poolBytes = 0;
  uint64_t residentBytes = 0;  ///< Root pages at their true size, and a whole slot for each other page.
  uint64_t rootBytes = 0;
  uint32_t loadingAssets = 0;  ///< Opening or Opened.
  uint32_t loadingPages = 0;
  uint32_t refusedPages = 0;   ///< Wanted at the last update, and left out because the pool is too small.
  uint64_t uploadedPages = 0;  ///< Since the start, like evictedPages.
  uint64_t evictedPages = 0;
  /// Nothing is on its way and the last update changed nothing, so the same wants will change nothing.
  bool settled = true;
};

/// One thread at a time may call it. The cost of a frame follows the wants and the changes, not the number of assets.
class Streamer {
 public:
  /// Opens an asset's bytes, on a worker.
  using SourceOpener = std::function<Result<std::shared_ptr<ByteSource>>()>;

  static Result<Streamer> create(StreamerOptions options);
  Streamer(Streamer&&) noexcept;
  Streamer& operator=(Streamer&&) noexcept;
  ~Streamer();

  /// Reads the tables and the root pages before it returns. The asset is Opened, and is Ready after the next update
  /// unless the upload budget or a full pool delays it by some frames.
  Result<AssetId> load(std::shared_ptr<ByteSource> source);
  /// Returns at once. A later update lists the asset as opened or among the failures.
  AssetId loadAsync(SourceOpener open);
  /// In any state. Frames from the next update on must not draw it; its space is used again when earlier ones end.
  void unload(AssetId asset);

  /// Says that selection would draw from a group, resident or not, whose error projects to `priority` pixels. Say it
  /// every frame: it loads an absent group with all that it depends on, and keeps a resident one from eviction.
  /// It comes from the GPU frames late, so a stale asset or a group out of range is ignored.
  void want(AssetId asset, uint32_t group, float priority);
  /// The same for the resident page in a slot, which is poolOffset / VGEO_PAGE_BYTES. A caller that reports resident
  /// groups this way must report the slots of all their pages.
  void wantSlot(uint32_t slot, float priority);

  /// Call once a frame, after the wants. It never waits. The result lasts until the next update.
  const StreamingUpdate& update();
  /// Blocks until all reads that have started have ended, for tools and loading screens.
  void waitForReads();

  [[nodiscard]] AssetState state(AssetId asset) const;
  /// Null unless the asset is Opened or Ready.
  [[nodiscard]] std::shared_ptr<const AssetReader> reader(AssetId asset) const;
  /// As of the last update, for selectCut. The asset must be Ready.
  [[nodiscard]] ResidentGroups residentGroups(AssetId asset) const;
  [[nodiscard]] StreamingStats stats() const;

 private:
  class State;
  explicit Streamer(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace vgeo
