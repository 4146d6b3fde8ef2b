// How large a view's lists are. What a cut needs is known only frames later, so they keep well ahead of it.
#pragma once

#include <cstdint>

namespace vgeo {

struct CutSize {
  uint64_t clusters = 0;
  uint64_t triangles = 0;
  bool operator==(const CutSize&) const = default;
};

class ViewCapacity {
 public:
  ViewCapacity() = default;
  /// A view that doesn't grow has `limit` from the start.
  ViewCapacity(const CutSize& limit, bool grows);

  /// From now on it holds these, so that no instance is ever left out for want of growing.
  void holdRoots(const CutSize& roots);
  /// The need of this frame and those after it may be anything, until one of them has been reported.
  void distrustFrom(uint64_t frame) { distrustedFrame_ = frame; }
  /// What a frame's first try needed.
  void report(uint64_t frame, const CutSize& need);
  [[nodiscard]] CutSize next() const;

 private:
  CutSize limit_;
  CutSize held_;
  uint64_t distrustedFrame_ = 0;
  uint64_t reportedFrame_ = 0;
};

}  // namespace vgeo
