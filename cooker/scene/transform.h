// Between the format's transforms and glm's matrices.
#pragma once

#include <vgeo/asset.h>

#include <glm/mat4x4.hpp>

namespace vgeo {

inline Transform toTransform(const glm::dmat4& matrix) {
  Transform transform;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) transform.rows[row][column] = matrix[column][row];
  }
  return transform;
}

inline glm::dmat4 toMatrix(const Transform& transform) {
  glm::dmat4 matrix(1);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) matrix[column][row] = transform.rows[row][column];
  }
  return matrix;
}

}  // namespace vgeo
