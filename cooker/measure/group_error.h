// The strict error of a simplified group: its two-way distance to the source, with a term for attributes.
#pragma once

#include "geometry/seams.h"
#include "geometry/triangle_index.h"
#include "measure/samples.h"

namespace vgeo {

/// The full-detail mesh, which all groups are measured against.
struct Reference {
  const Patch& source;
  const TriangleIndex& index;
  std::span<const MaterialTraits> traits;
};

struct GroupError {
  float error = 0;        ///< In grid steps.
  Samples samples;        ///< Those given and some more. Empty if the error passed `giveUpAbove`.
  std::vector<Fit> fits;  ///< One per sample.
};

struct MeasureOptions {
  float atLeast = 0;  ///< The error is never less, and knowing so shortens the search.
  float giveUpAbove = kRootError;
  float samplesPerTriangle = 1;
};

/// `samples` are the source points that `output` stands for, and `previous`, if given, is the level below.
/// It sorts the output's triangles by place, since each
/// search starts where the last one ended.
GroupError measureGroup(const Reference& reference, const Samples& samples, const Patch* previous, Patch& output,
                        const MeasureOptions& options);

struct Outlier {
  glm::vec3 point;
  float distance;
};

/// The samples that lie much farther from `output` than the others, and farther than `tolerated`: one for each place,
/// worst first. Quadrics are blind to these, such as the tip of a rope or a small piece that vanished.
std::vector<Outlier> findOutliers(const Samples& samples, std::span<const Fit> fits, const Patch& output,
                                  float tolerated, size_t most);

}  // namespace vgeo
