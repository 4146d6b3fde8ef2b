#include "triangle_decoder.h"

namespace vgeo {
namespace {

uint32_t fieldOf(const Corners& triangle) { return triangle[0] | triangle[1] << 7 | triangle[2] << 14; }
Corners cornersOf(uint32_t field) { return {field & 0x7f, field >> 7 & 0x7f, field >> 14 & 0x7f}; }

/// Eight fields are 21 whole bytes, so no step waits for the last. Seven zeros follow the fields.
void pack(const uint32_t* fields, uint32_t count, uint32_t* words) {
  static_assert(VGEO_TRIANGLE_BITS == 21);
  auto* out = reinterpret_cast<uint8_t*>(words);
  for (uint32_t t = 0; t < count; t += 8, out += VGEO_TRIANGLE_BITS) {
    const auto at = [&](uint32_t k) { return uint64_t{fields[t + k]}; };
    storeEightBytes(out, at(0) | at(1) << 21 | at(2) << 42 | at(3) << 63);
    storeEightBytes(out + 8, at(3) >> 1 | at(4) << 20 | at(5) << 41 | at(6) << 62);
    storeEightBytes(out + 16, at(6) >> 2 | at(7) << 19);
  }
}

bool decodeRestartCorner(Cursor& references, Predictors& predictors, uint32_t& vertices, uint32_t& corner) {
  const uint32_t back = references.byte();
  if (back > vertices || vertices - back >= kMaxClusterVertices) return false;
  corner = vertices - back;
  if (back == 0) predictors[vertices++] = predictorWithoutGate(corner);
  return true;
}

}  // namespace

bool decodeTriangles(const Cluster& cluster, Cursors& streams, Predictors& predictors, uint32_t* words) {
  const uint32_t count = cluster.triangleCount;
  const uint8_t* steps = streams[kSteps].take(count);
  if ((steps[0] & 3) != kRestart) return false;
  Cursor& references = streams[kReferences];
  std::array<uint32_t, kMaxClusterTriangles + 7> fields;
  Outline outline;
  uint32_t onwardSide = 0;
  Corners triangle{};
  uint32_t vertices = 0;
  for (uint32_t t = 0; t < count; ++t) {
    const uint32_t gate = steps[t] & 3;
    const auto tip = static_cast<Tip>(steps[t] >> 2 & 3);
    if (gate == kRestart) [[unlikely]] {
      const auto corner = [&](uint32_t& out) { return decodeRestartCorner(references, predictors, vertices, out); };
      if (tip != kNewVertex || !corner(triangle[0]) || !corner(triangle[1]) || !corner(triangle[2])) return false;
      outline.add(triangle, kNewVertex, true);
    } else {
      uint32_t side = onwardSide ^ gate;
      if (gate == kEarlierTriangle) [[unlikely]] {
        const uint32_t reference = references.byte();
        if (reference / 2 >= t) return false;
        triangle = cornersOf(fields[t - 1 - reference / 2]);
        side = reference & 1;
      }
      const auto [a, b, behind] = gateOf(triangle, side);
      predictors[vertices] = {a, b, behind};
      uint32_t c = pick(tip == kNewVertex, vertices, pick(tip == kBeforeGate, outline.before[b], outline.after[a]));
      if (tip == kEarlierVertex) [[unlikely]] {
        c = vertices - references.byte();
        if (c >= vertices) return false;
      }
      vertices += tip == kNewVertex ? 1 : 0;
      triangle = {a, b, c};
      outline.add(triangle, tip, false);
    }
    onwardSide = onwardSideAfter(tip);
    fields[t] = fieldOf(triangle);
  }
  std::fill_n(&fields[count], 7, 0);
  pack(fields.data(), count, words);
  return vertices == cluster.vertexCount;
}

}  // namespace vgeo
