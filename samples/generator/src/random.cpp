#include "random.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vgeo::samples {
namespace {

constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

/// SplitMix64's output function.
uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

float octave(glm::vec3 point, uint64_t seed, uint32_t wrapMask) {
  const glm::vec3 floor = glm::floor(point);
  const glm::uvec3 cell{glm::ivec3(floor)};
  const glm::vec3 within = point - floor;
  const glm::vec3 ease = within * within * within * (within * (within * 6.F - 15.F) + 10.F);
  const auto slope = [&](uint32_t x, uint32_t y, uint32_t z) {
    const glm::uvec3 corner = (cell + glm::uvec3(x, y, z)) & wrapMask;
    const uint64_t bits = scramble(seed + (uint64_t{corner.x} << 40) + (uint64_t{corner.y} << 20) + corner.z);
    const glm::vec3 gradient = glm::vec3(bits & 255, bits >> 8 & 255, bits >> 16 & 255) - 127.5F;
    return glm::dot(gradient, within - glm::vec3(x, y, z));
  };
  const auto alongX = [&](uint32_t y, uint32_t z) { return glm::mix(slope(0, y, z), slope(1, y, z), ease.x); };
  const auto alongY = [&](uint32_t z) { return glm::mix(alongX(0, z), alongX(1, z), ease.y); };
  constexpr float kToUnitRange = 1.6F / 127.5F;
  return glm::mix(alongY(0), alongY(1), ease.z) * kToUnitRange;
}

}  // namespace

float Random::between(float low, float high) {
  state_ += kGoldenRatio;
  return low + (high - low) * static_cast<float>(scramble(state_) >> 40) * 0x1p-24F;
}

glm::vec3 Random::inBall() {
  for (;;) {
    const glm::vec3 point{between(-1, 1), between(-1, 1), between(-1, 1)};  // Braces keep the order.
    if (const float squared = glm::dot(point, point); squared > 0 && squared <= 1) return point;
  }
}

glm::vec3 Random::direction() { return glm::normalize(inBall()); }

float noise(glm::vec3 point, const Fractal& fractal) {
  float sum = 0;
  float amplitude = 1;
  for (int i = 0; i < fractal.octaves; ++i) {
    const uint32_t wrapMask = (static_cast<uint32_t>(fractal.period) << i) - 1;
    sum += amplitude * octave(point, (uint64_t{fractal.seed} * 32 + i) * kGoldenRatio, wrapMask);
    point *= 2.F;
    amplitude *= fractal.gain;
  }
  return sum;
}

}  // namespace vgeo::samples
