#include "import/polygon.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <numbers>
#include <random>

namespace vgeo::test {
namespace {

using Outline = std::vector<glm::dvec3>;

/// Checks that the triangles have the polygon's edges, each once and in its direction, and no other open edge.
std::vector<uint32_t> closedTriangles(const Outline& corners) {
  std::vector<uint32_t> triangles;
  triangulatePolygon(corners, triangles);
  EXPECT_EQ(triangles.size(), 3 * (corners.size() - 2));
  std::map<std::pair<size_t, size_t>, int> balance;
  const auto count = [&](size_t from, size_t to) { balance[std::minmax(from, to)] += from < to ? 1 : -1; };
  for (size_t i = 0; i < triangles.size(); ++i) count(triangles[i], triangles[i - i % 3 + (i + 1) % 3]);
  for (size_t i = 0; i < corners.size(); ++i) count((i + 1) % corners.size(), i);
  EXPECT_TRUE(std::ranges::all_of(balance, [](const auto& edge) { return edge.second == 0; }));
  return triangles;
}

/// Twice that of the smallest triangle, seen from where the polygon faces. If none is negative, none overlaps another.
double leastArea(const Outline& corners) {
  glm::dvec3 normal(0);
  for (size_t i = 0; i < corners.size(); ++i) normal += glm::cross(corners[i], corners[(i + 1) % corners.size()]);
  const std::vector<uint32_t> triangles = closedTriangles(corners);
  double least = INFINITY;
  for (size_t i = 0; i < triangles.size(); i += 3) {
    const glm::dvec3 a = corners[triangles[i]];
    const glm::dvec3 cross = glm::cross(corners[triangles[i + 1]] - a, corners[triangles[i + 2]] - a);
    least = std::min(least, glm::dot(cross, glm::normalize(normal)));
  }
  return least;
}

/// From each of its corners, in both directions, and on each of the three planes.
void expectCovered(Outline corners, double atLeast) {
  for (size_t form = 0; form < 6 * corners.size(); ++form) {
    EXPECT_GE(leastArea(corners), atLeast) << "form " << form;
    std::ranges::rotate(corners, corners.begin() + 1);
    if ((form + 1) % corners.size() != 0) continue;
    std::ranges::reverse(corners);
    for (glm::dvec3& corner : corners) corner = {corner.y, corner.z, corner.x};
  }
}

TEST(Polygon, AConvexQuadIsSplitFromItsFirstCorner) {
  EXPECT_EQ(closedTriangles({{0, 0, 0}, {1, 0, 0.2}, {5, 5, 0}, {0, 1, 0}}), (std::vector<uint32_t>{0, 1, 2, 0, 2, 3}));
}

TEST(Polygon, TheShorterDiagonalIsTakenOnlyIfItRunsInside) {
  std::vector<uint32_t> triangles;
  triangulatePolygon(Outline{{0, 0, 0}, {1, 0, 0.2}, {5, 5, 0}, {0, 1, 0}}, triangles, QuadSplit::Shorter);
  EXPECT_EQ(triangles, (std::vector<uint32_t>{1, 2, 3, 1, 3, 0}));
  triangulatePolygon(Outline{{0, 1, 0}, {1, 0, 0}, {0, 9, 0}, {-1, 0, 0}}, triangles, QuadSplit::Shorter);
  EXPECT_EQ(triangles, (std::vector<uint32_t>{0, 1, 2, 0, 2, 3}));
}

TEST(Polygon, ConcaveOutlinesAreCoveredExactly) {
  expectCovered({{0, 0, 0}, {2, 1, 0}, {4, 0, 0}, {2, 4, 0}}, 1);
  expectCovered({{0, 0, 0}, {3, 0, 0}, {3, 3, 0}, {2, 3, 0}, {2, 1, 0}, {1, 1, 0}, {1, 3, 0}, {0, 3, 0}}, 1);
}

TEST(Polygon, CornersOnAStraightEdgeGiveNoSlivers) {
  expectCovered({{0, 0, 0}, {1, -1e-7, 0}, {2, 0, 0}, {1, 9, 0}}, 1);
  expectCovered({{0, 0, 0}, {1, -1e-7, 0}, {2, 1e-7, 0}, {3, 0, 0}, {4, 0, 0}, {2, 9, 0}}, 1);
}

TEST(Polygon, ABridgedHoleStaysOpenAndARepeatedCornerDoesNoHarm) {
  expectCovered(
      {{0, 0, 0}, {4, 0, 0}, {4, 4, 0}, {0, 4, 0}, {0, 0, 0}, {1, 1, 0}, {1, 3, 0}, {3, 3, 0}, {3, 1, 0}, {1, 1, 0}},
      1);
  expectCovered({{0, 0, 0}, {2, 1, 0}, {2, 1, 0}, {4, 0, 0}, {2, 4, 0}, {0, 0, 0}}, 0);
}

TEST(Polygon, RandomStarsAreCoveredAndRandomTanglesStayClosed) {
  std::mt19937 random(1);
  for (size_t count = 5; count < 200; ++count) {
    Outline star;
    Outline tangle;
    for (size_t i = 0; i < count; ++i) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(count);
      star.push_back(static_cast<double>(1 + random() % 20) * glm::dvec3(std::cos(angle), std::sin(angle), 0));
      tangle.push_back({random() % 5, random() % 5, random() % 5});
    }
    EXPECT_GT(leastArea(star), -1e-9) << count;
    closedTriangles(tangle);
  }
}

}  // namespace
}  // namespace vgeo::test
