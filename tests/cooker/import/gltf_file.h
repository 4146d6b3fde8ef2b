// Writes small glTF files for tests and for the fuzzers' seeds.
#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace vgeo::test {

template <class T>
std::string bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// A PNG of one colour.
std::string pngOf(uint8_t red, bool hasAlpha = false);

/// It starts as the unit square in the XY plane: node 0 places mesh 0, accessor 0 holds its corners counter-clockwise
/// from the origin, and accessor 1 its indices. Places are JSON pointers, and values JSON text.
class GltfFile {
 public:
  GltfFile();
  ~GltfFile();

  GltfFile& set(const std::string& place, const std::string& json);
  GltfFile& remove(const std::string& place);

  /// Both give the new index as JSON text.
  std::string addView(const std::string& bytes);
  template <class T>
  std::string addAccessor(const std::vector<T>& values, uint32_t width, bool normalised = false) {
    const uint32_t code = std::is_same_v<T, float> ? 5126
                          : sizeof(T) == 4         ? 5125
                                                   : 5118 + 2 * sizeof(T) + std::is_unsigned_v<T>;
    return addAccessor(bytesOf(values), code, values.size() / width, width, normalised);
  }

  /// These two set the first primitive's.
  template <class T>
  GltfFile& attribute(const std::string& name, const std::vector<T>& values, uint32_t width, bool normalised = false) {
    return set("/meshes/0/primitives/0/attributes/" + name, addAccessor(values, width, normalised));
  }
  GltfFile& indices(const std::vector<uint32_t>& values) {
    return set("/meshes/0/primitives/0/indices", addAccessor(values, 1));
  }

  /// Gives the square UVs, and material 0 with texture 0 and `image` as image 0.
  GltfFile& textured(const std::string& imageJson);
  GltfFile& texturedWithBytes(const std::string& image) { return textured(R"({"bufferView":)" + addView(image) + "}"); }

  /// Stores the square's positions and indices with the extension, and in no other way.
  GltfFile& compressWithMeshopt(const std::string& extension);
  GltfFile& compressWithDraco();

  [[nodiscard]] std::string json() const;
  [[nodiscard]] const std::string& binary() const { return binary_; }
  [[nodiscard]] std::string glb() const { return packGlb(json(), binary_); }
  static std::string packGlb(std::string json, const std::string& binary);

 private:
  std::string addAccessor(const std::string& bytes, uint32_t componentType, size_t count, uint32_t width,
                          bool normalised);

  std::unique_ptr<nlohmann::json> json_;
  std::string binary_;
};

}  // namespace vgeo::test
