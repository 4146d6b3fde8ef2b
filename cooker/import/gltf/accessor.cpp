#include "import/gltf/accessor.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo::gltf {
namespace {

constexpr uint64_t kMaxStride = 252;  // glTF's.

uint32_t bytesOf(Component component) {
  return component <= Component::Uint8 ? 1 : component <= Component::Uint16 ? 2 : 4;
}

bool isIndexType(Component component) {
  return component == Component::Uint8 || component == Component::Uint16 || component == Component::Uint32;
}

Component componentOf(const Field& field) {
  const uint64_t code = field.whole();
  constexpr uint64_t kInt32 = 5124;  // OpenGL has it, glTF doesn't.
  if (code < static_cast<uint64_t>(Component::Int8) || code > static_cast<uint64_t>(Component::Float) ||
      code == kInt32) {
    field.fail("is " + std::to_string(code) + ", which glTF doesn't define");
  }
  return static_cast<Component>(code);
}

uint32_t widthOf(const Field& type) {
  constexpr std::array<std::pair<std::string_view, uint32_t>, 5> kWidths{
      {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}}};
  for (const auto& [name, width] : kWidths) {
    if (type.text() == name) return width;
  }
  return 0;
}

/// Points `elements` at the buffer view that `owner` names.
void attachView(Document& document, const Field& owner, Elements& elements) {
  const ByteRange view = document.view(owner["bufferView"]);
  const Field statedStride = owner["bufferView"].targetIn(document["bufferViews"])["byteStride"];
  const uint64_t elementBytes = elements.width * bytesOf(elements.component);
  const uint64_t stride = statedStride.whole(0) == 0 ? elementBytes : statedStride.whole();
  if (stride < elementBytes || stride > kMaxStride) {
    statedStride.fail("is " + std::to_string(stride) + ", which doesn't suit " + owner.place());
  }
  const uint64_t offset = owner["byteOffset"].whole(0);
  const uint64_t size = elements.count == 0 ? 0 : (elements.count - 1) * stride + elementBytes;
  if (offset + size > view.size) {
    owner.fail("is out of range: it ends at byte " + std::to_string(offset + size) + " of a buffer view of " +
               std::to_string(view.size));
  }
  elements.bytes = {view.source, view.offset + offset, size};
  elements.stride = static_cast<uint32_t>(stride);
}

void attachSparse(Document& document, const Field& sparse, Accessor& accessor) {
  const uint64_t count = sparse["count"].whole();
  if (count > accessor.count()) sparse["count"].fail("is above the accessor's count");
  accessor.sparseIndices = {.count = count, .width = 1, .component = componentOf(sparse["indices"]["componentType"])};
  if (!isIndexType(accessor.sparseIndices.component)) sparse["indices"].fail("must be unsigned whole numbers");
  accessor.sparseValues = accessor.elements;
  accessor.sparseValues.count = count;
  attachView(document, sparse["indices"], accessor.sparseIndices);
  attachView(document, sparse["values"], accessor.sparseValues);
}

template <class In, class Out>
Out convert(In value, [[maybe_unused]] bool normalised) {
  if constexpr (std::is_integral_v<In> && std::is_floating_point_v<Out>) {
    if (normalised) return std::max(static_cast<Out>(value) / static_cast<Out>(std::numeric_limits<In>::max()), -1.F);
  }
  return static_cast<Out>(value);
}

/// Reads in blocks, so that a large accessor never has a second copy.
template <class In, class Out>
void readAs(const Elements& elements, uint32_t width, std::span<Out> out) {
  if (std::is_same_v<In, Out> && width == elements.width && elements.stride == width * sizeof(Out)) {
    elements.bytes.read(0, {reinterpret_cast<uint8_t*>(out.data()), out.size_bytes()});
    return;
  }
  constexpr uint64_t kBlockElements = 16384;
  std::vector<uint8_t> block;
  for (uint64_t first = 0; first < elements.count; first += kBlockElements) {
    const uint64_t count = std::min(kBlockElements, elements.count - first);
    block.resize((count - 1) * elements.stride + elements.width * sizeof(In));
    elements.bytes.read(first * elements.stride, block);
    for (uint64_t i = 0; i < count; ++i) {
      for (uint32_t c = 0; c < elements.width; ++c) {
        In value;
        std::memcpy(&value, &block[i * elements.stride + c * sizeof(In)], sizeof(In));
        out[(first + i) * width + c] = convert<In, Out>(value, elements.normalised);
      }
    }
  }
}

template <class Out>
void readElements(const Elements& elements, uint32_t width, std::span<Out> out) {
  if (!elements.bytes.source || elements.width < width) {
    for (size_t i = 0; i < out.size(); ++i) out[i] = i % width < elements.width ? 0 : 1;
  }
  if (!elements.bytes.source) return;
  switch (elements.component) {
    case Component::Int8:
      return readAs<int8_t>(elements, width, out);
    case Component::Uint8:
      return readAs<uint8_t>(elements, width, out);
    case Component::Int16:
      return readAs<int16_t>(elements, width, out);
    case Component::Uint16:
      return readAs<uint16_t>(elements, width, out);
    case Component::Uint32:
      return readAs<uint32_t>(elements, width, out);
    case Component::Float:
      return readAs<float>(elements, width, out);
  }
}

template <class Out>
void readAccessor(const Accessor& accessor, uint32_t width, std::span<Out> out) {
  readElements(accessor.elements, width, out);
  std::vector<uint32_t> targets(accessor.sparseIndices.count);
  std::vector<Out> values(targets.size() * width);
  readElements<uint32_t>(accessor.sparseIndices, 1, targets);
  readElements<Out>(accessor.sparseValues, width, values);
  for (size_t i = 0; i < targets.size(); ++i) {
    if (targets[i] >= accessor.count()) {
      throw CookError(accessor.place + " has a sparse index out of range: " + std::to_string(targets[i]) + " of " +
                      std::to_string(accessor.count()));
    }
    std::copy_n(&values[i * width], width, &out[size_t{targets[i]} * width]);
  }
}

}  // namespace

void Accessor::readFloats(uint32_t width, std::span<float> out) const { readAccessor(*this, width, out); }

void Accessor::readIndices(uint64_t vertexCount, std::span<uint32_t> out) const {
  readAccessor(*this, 1, out);
  const auto bad = std::ranges::find_if(out, [&](uint32_t index) { return index >= vertexCount; });
  if (bad == out.end()) return;
  throw CookError(place + " has an index out of range: element " + std::to_string(bad - out.begin()) + " is " +
                  std::to_string(*bad) + ", and there are " + std::to_string(vertexCount) + " vertices");
}

Accessor openAccessor(Document& document, const Field& reference, uint32_t leastWidth, uint32_t mostWidth) {
  const Field entry = reference.targetIn(document["accessors"]);
  Accessor accessor{entry.place() + " (" + reference.place() + ')'};
  Elements& elements = accessor.elements;
  elements.count = entry["count"].whole();
  checkLimit(accessor.place, elements.count, 3 * kMaxSourceTriangles, "elements");
  elements.width = widthOf(entry["type"]);
  if (elements.width < leastWidth || elements.width > mostWidth) {
    entry["type"].fail("is " + inQuotes(entry["type"].text()) + ", which doesn't suit " + reference.place());
  }
  elements.component = componentOf(entry["componentType"]);
  elements.normalised = entry["normalized"].flag(false);
  if (entry["bufferView"]) attachView(document, entry, elements);
  if (const Field sparse = entry["sparse"]) attachSparse(document, sparse, accessor);
  return accessor;
}

Accessor openIndices(Document& document, const Field& reference) {
  Accessor accessor = openAccessor(document, reference, 1, 1);
  if (!isIndexType(accessor.elements.component)) throw CookError(accessor.place + " must hold unsigned whole numbers");
  return accessor;
}

Elements elementsIn(std::vector<uint8_t> bytes, Component component, uint32_t width) {
  const uint64_t size = bytes.size();
  const uint32_t stride = width * bytesOf(component);
  return {{makeMemorySource("decoded data", std::move(bytes)), 0, size}, size / stride, stride, width, component};
}

}  // namespace vgeo::gltf
