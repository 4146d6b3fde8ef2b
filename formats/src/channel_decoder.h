#pragma once

#include "triangle_decoder.h"

namespace vgeo {

/// A channel of one cluster whose values are not all the same.
struct CodedChannel {
  const uint8_t* residuals;  ///< From Cursor::take.
  uint32_t extent;
  bool parallelogram;
  uint32_t* words;  ///< Where its packed values go. Up to kSpillWords past them are overwritten.
};

/// The channels are in the order of the overflows, and of their words.
void decodeChannels(std::span<const CodedChannel> channels, const Predictors& predictors, uint32_t vertexCount,
                    Cursor& overflows);

}  // namespace vgeo
