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

  /// For the next frame. It always holds `roots`, so that no instance is ever left out for want of growing.
  /// `hasDetail` says that more than root pages are resident. The first frames' need may then be anything.
  [[nodiscard]] CutSize next(const CutSize& roots, bool hasDetail) const;
  /// What a frame's first try needed.
  void report(const CutSize& need);

 private:
  CutSize limit_;
  CutSize forNeed_;
  bool isMeasured_ = false;
};

}  // namespace vgeo
