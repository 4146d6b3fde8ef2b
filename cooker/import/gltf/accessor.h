// glTF's typed arrays, read as plain floats or indices.
#pragma once

#include "import/gltf/document.h"

namespace vgeo::gltf {

enum class Component : uint16_t { Int8 = 5120, Uint8, Int16, Uint16, Uint32 = 5125, Float };

/// Elements at a stride, known to lie within `bytes`. With no source, all are 0.
struct Elements {
  ByteRange bytes;
  uint64_t count = 0;
  uint32_t stride = 0;
  uint32_t width = 0;  ///< Components per element.
  Component component = Component::Float;
  bool normalised = false;
};

struct Accessor {
  std::string place;
  Elements elements;
  Elements sparseIndices;  ///< Which elements `sparseValues` replace.
  Elements sparseValues;

  [[nodiscard]] uint64_t count() const { return elements.count; }

  /// Fills `out` with `width` floats per element. Components that the accessor lacks are 1.
  void readFloats(uint32_t width, std::span<float> out) const;
  /// Throws unless every index is below `vertexCount`.
  void readIndices(uint64_t vertexCount, std::span<uint32_t> out) const;
};

/// The accessor whose index is `reference`. It must have from `leastWidth` to `mostWidth` components. Reads no values.
Accessor openAccessor(Document& document, const Field& reference, uint32_t leastWidth, uint32_t mostWidth);

/// The same for an accessor of unsigned whole numbers.
Accessor openIndices(Document& document, const Field& reference);

/// Elements that were decoded into `bytes`, one after another.
Elements elementsIn(std::vector<uint8_t> bytes, Component component, uint32_t width);

}  // namespace vgeo::gltf
