// Seeded numbers and noise. The standard library's distributions differ between implementations, so none is used.
#pragma once

#include <cstdint>
#include <glm/vec3.hpp>

namespace vgeo::samples {

/// Draw each number in a statement of its own: C++ leaves the order of a call's arguments open.
class Random {
 public:
  explicit Random(uint32_t seed) : state_(seed) {}

  float between(float low, float high);
  /// Evenly within the unit ball.
  glm::vec3 inBall();
  glm::vec3 direction();

 private:
  uint64_t state_;
};

struct Fractal {
  uint32_t seed = 0;
  int octaves = 1;
  float gain = 0.5F;  ///< Each octave's amplitude over that of the one before, which has half its frequency.
  int period = 0;     ///< A power of two after which it repeats along each axis, or 0.
};

/// Gradient noise with features about 1 apart, mostly within -1 to 1.
float noise(glm::vec3 point, const Fractal& fractal);

}  // namespace vgeo::samples
