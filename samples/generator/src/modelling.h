// The shapes and helpers that the samples are made from.
#pragma once

#include <vgeo/samples.h>

#include <functional>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>

#include "random.h"

namespace vgeo::samples {

inline constexpr float kTurn = 2 * std::numbers::pi_v<float>;
/// Successive leaves turn by this, and never line up.
inline constexpr float kGoldenAngle = 2.39996323F;
inline constexpr glm::vec3 kUp{0, 1, 0};

/// The horizontal unit vector at an angle from +X, counter-clockwise seen from above.
glm::vec3 heading(float radians);
/// Some unit vector at right angles to the unit vector `axis`.
glm::vec3 anyAcross(glm::vec3 axis);
/// `count` rounded, and at least `least`.
uint32_t atLeast(uint32_t least, double count);

/// A quadratic Bézier curve over 0 to 1.
struct Curve {
  glm::vec3 start{0};
  glm::vec3 control{0};
  glm::vec3 end{0};

  [[nodiscard]] glm::vec3 at(float t) const;
  [[nodiscard]] glm::vec3 direction(float t) const;
};

// These add to a mesh whose only attribute so far is one colour set.

uint32_t addVertex(SourceMesh& mesh, glm::vec3 position, glm::vec3 colour);
void addTriangle(SourceMesh& mesh, std::array<uint32_t, 3> corners, uint32_t material);
/// Joins the vertices from `first`, which are `rows` rows of `columns`. A row runs to the right and the rows go up.
void addGrid(SourceMesh& mesh, uint32_t first, uint32_t columns, uint32_t rows, uint32_t material);

struct Ring {
  glm::vec3 centre{0};
  glm::vec3 axis = kUp;
  float radius = 0;
  glm::vec3 colour{1};
};

/// A closed tube of 2 * sides * rings triangles. `roughness` is the share of the radius that furrows move it by.
void addTube(SourceMesh& mesh, std::span<const Ring> rings, uint32_t sides, uint32_t material, float roughness = 0);

/// A strip that widens from its root and narrows to a point: a blade of grass or a leaflet.
struct Blade {
  Curve spine;
  glm::vec3 halfWidth{0};
  uint32_t segments = 1;  ///< It has 2 * segments - 1 triangles.
  glm::vec3 rootColour{1};
  glm::vec3 tipColour{1};
};

void addBlade(SourceMesh& mesh, const Blade& blade, uint32_t material);

/// The sum of the area normals of each vertex's triangles.
std::vector<glm::vec3> sumNormals(const SourceMesh& mesh);
/// Names the mesh, gives it smooth normals unless it has some, and places it at the origin.
SourceScene makeScene(std::string name, SourceMesh mesh, std::vector<Material> materials);
Material makeMaterial(std::string name, glm::vec3 colour, float roughness);

/// A PNG of the values, 0 to 1 and as stored, that `paint` gives for each texel's UV.
SourceImage paintImage(std::string path, uint32_t side, const std::function<glm::vec4(glm::vec2 uv)>& paint);

}  // namespace vgeo::samples
