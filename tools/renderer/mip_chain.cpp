#include "renderer/mip_chain.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace vgeo {
namespace {

/// Between codes and linear values.
class Curve {
 public:
  explicit Curve(bool srgb) {
    for (size_t code = 0; code < values_.size(); ++code) {
      const float v = static_cast<float>(code) / 255;
      values_[code] = !srgb ? v : (v <= 0.04045F ? v / 12.92F : std::pow((v + 0.055F) / 1.055F, 2.4F));
    }
    uint8_t code = 0;
    for (size_t step = 0; step < codes_.size(); ++step) {
      while (code < 255 && (values_[code] + values_[code + 1]) / 2 * kSteps < static_cast<float>(step)) ++code;
      codes_[step] = code;
    }
  }

  [[nodiscard]] float decode(uint8_t code) const { return values_[code]; }
  [[nodiscard]] uint8_t encode(float value) const { return codes_[static_cast<size_t>(std::lrint(value * kSteps))]; }

 private:
  /// Finer than the darkest step of sRGB.
  static constexpr size_t kSteps = 8191;
  std::array<float, 256> values_{};
  std::array<uint8_t, kSteps + 1> codes_{};
};

/// The average of the source texels under one texel of the next level: two or three a side.
void averageTexel(const Bitmap& source, const Curve& curve, const TexelMeaning& meaning, std::array<uint32_t, 4> box,
                  uint8_t* out) {
  // Where nothing shows, the colour is the plain average.
  constexpr float kLeastWeight = 1e-3F;
  std::array<float, 3> colour{};
  float weights = 0;
  float alphas = 0;
  for (uint32_t y = box[1]; y < box[3]; ++y) {
    for (uint32_t x = box[0]; x < box[2]; ++x) {
      const uint8_t* texel = &source.rgba[(size_t{y} * source.width + x) * 4];
      float alpha = static_cast<float>(texel[3]) / 255;
      if (meaning.cutoff > 0) alpha = alpha >= meaning.cutoff ? 1 : 0;
      const float weight = meaning.transparent ? alpha + kLeastWeight : 1;
      for (size_t c = 0; c < 3; ++c) colour[c] += curve.decode(texel[c]) * weight;
      weights += weight;
      alphas += alpha;
    }
  }
  for (size_t c = 0; c < 3; ++c) out[c] = curve.encode(std::min(colour[c] / weights, 1.F));
  out[3] = static_cast<uint8_t>(std::lrint(alphas * 255 / static_cast<float>((box[2] - box[0]) * (box[3] - box[1]))));
}

Bitmap halve(const Bitmap& source, const Curve& curve, const TexelMeaning& meaning) {
  Bitmap half{.width = std::max(source.width / 2, 1U), .height = std::max(source.height / 2, 1U)};
  half.rgba.resize(size_t{4} * half.width * half.height);
  const auto edge = [](uint32_t texel, uint32_t to, uint32_t from) { return texel * from / to; };
  for (uint32_t y = 0; y < half.height; ++y) {
    for (uint32_t x = 0; x < half.width; ++x) {
      averageTexel(source, curve, meaning,
                   {edge(x, half.width, source.width), edge(y, half.height, source.height),
                    edge(x + 1, half.width, source.width), edge(y + 1, half.height, source.height)},
                   &half.rgba[(size_t{y} * half.width + x) * 4]);
    }
  }
  return half;
}

}  // namespace

std::vector<Bitmap> makeMipChain(Bitmap image, const TexelMeaning& meaning) {
  const Curve curve(meaning.srgb);
  TexelMeaning current = meaning;
  std::vector<Bitmap> chain;
  chain.push_back(std::move(image));
  while (chain.back().width > 1 || chain.back().height > 1) {
    chain.push_back(halve(chain.back(), curve, current));
    current.cutoff = 0;
  }
  return chain;
}

}  // namespace vgeo
