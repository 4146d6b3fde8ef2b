// What may replace the whole frontier of a solid that is far away, and what each would cost in error.
#pragma once

#include <optional>

#include "dag/whole.h"
#include "foliage/stand_in_source.h"

namespace vgeo {

struct FarLevel {
  Patch patch;
  Method method = Method::Collapse;
  float error = 0;      ///< Keeps the strict bound and the outline, against the original.
  float lookError = 0;  ///< From this pixel size its colours and its light match too.
  bool keepsMean = false;
};

struct FarTarget {
  size_t triangles = 0;
  size_t spareTriangles = 0;  ///< For remnants.
  float error = 0;
};

/// How each kind of stand-in fared when it was last tried. One that was far behind is seldom ahead one level later,
/// so it sits out while another comes nearly in time.
class Standings {
 public:
  static constexpr size_t kShards = 6;
  static size_t hull(size_t recipe, StandInKind kind) { return 2 * recipe + (kind == StandInKind::Sheer ? 1 : 0); }

  void note(size_t kind, const FarLevel& level, const FarTarget& target);
  [[nodiscard]] bool isWorthATry(size_t kind) const;
  /// Once for each round of tries, so that every kind gets another chance.
  void forgetALittle();

 private:
  std::array<float, kShards + 1> lateness_{};  ///< The error over the one that was aimed at, or 0 before the first try.
};

class FarCandidates {
 public:
  /// `triangles` is the size of the frontier that the first level replaces.
  FarCandidates(Patch original, const DrawPictures& draw, const WholeContext& context, size_t triangles);

  [[nodiscard]] float diagonal() const { return source_.diagonal(); }
  [[nodiscard]] const VertexFormat& format() const { return source_.patch().format; }

  /// Told of a candidate, it returns whether that one is good enough.
  using Offer = std::function<bool(FarLevel)>;

  /// Each offers candidates until one is taken. Returns whether one was.
  bool offerCollapses(const GroupInput& frontier, const FarTarget& target, const Offer& offer);
  bool offerStandIns(const FarTarget& target, const Offer& offer);

 private:
  bool offerHulls(const FarTarget& target, const Offer& offer);
  bool offerShards(const FarTarget& target, const Offer& offer);
  bool offerHull(const Patch& hull, size_t recipe, const FarTarget& target, const Offer& offer);
  FarLevel measure(Patch patch, Method method, const FarTarget& target);

  /// Of the original, for the distance to a candidate.
  struct Points {
    std::vector<glm::vec3> byArea;
    std::vector<glm::vec3> tips;  ///< Vertices, where the largest distance often is.
  };
  const Points& visiblePoints();

  const WholeContext& context_;
  StandInSource source_;
  Points all_;
  std::optional<Points> visible_;
  Patch lastHull_;  ///< Of the last recipe that gave a level. It often serves for the next as well.
  size_t recipe_ = 0;
  Standings standings_;
  bool shardsServed_ = false;  ///< For the last level, so they are tried first.
};

}  // namespace vgeo
