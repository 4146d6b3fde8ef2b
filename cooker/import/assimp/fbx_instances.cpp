#include "import/assimp/fbx_instances.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "scene/input_limits.h"

namespace vgeo {
namespace {

/// "vgeo" in the upper half, which is far from the addresses and counters that exporters number objects by.
constexpr uint64_t kFirstCopyId = 0x7667656f00000000;

struct Separation {
  std::vector<const FbxOutline::Geometry*> copies;      ///< Numbered from kFirstCopyId.
  std::vector<std::pair<FbxId, uint64_t>> connections;  ///< Those that now lead to a copy, with its id.
};

Separation planSeparation(const FbxOutline& outline) {
  Separation plan;
  std::map<uint64_t, std::map<std::vector<uint64_t>, uint64_t>> idsByMaterials;
  for (const auto& [model, name] : outline.models) {
    std::vector<uint64_t> materials;
    std::vector<FbxId> geometries;
    for (auto [member, end] = outline.members.equal_range(model); member != end; ++member) {
      if (outline.materials.contains(member->second.value)) materials.push_back(member->second.value);
      if (outline.geometries.contains(member->second.value)) geometries.push_back(member->second);
    }
    for (const FbxId& geometry : geometries) {
      auto& ids = idsByMaterials[geometry.value];
      const auto [known, isNew] =
          ids.try_emplace(materials, ids.empty() ? geometry.value : kFirstCopyId + plan.copies.size());
      if (known->second == geometry.value) continue;
      if (isNew) plan.copies.push_back(&outline.geometries.at(geometry.value));
      plan.connections.emplace_back(geometry, known->second);
    }
  }
  std::ranges::sort(plan.connections, {}, [](const auto& connection) { return connection.first.bytes.data(); });
  return plan;
}

/// Writes pieces of the file anew, keeping a binary file's offsets right.
class Rewriter {
 public:
  Rewriter(std::string_view file, const FbxOutline& outline) : file_(file), outline_(outline) {}

  /// The ends of the piece's records move by `shift` if they lie beyond `shiftAfter`.
  void copy(size_t first, size_t end, size_t shiftAfter, uint64_t shift) {
    const size_t start = out.size();
    out += file_.substr(first, end - first);
    const auto& records = outline_.binaryRecords;
    for (const size_t record :
         std::span(std::ranges::lower_bound(records, first), std::ranges::lower_bound(records, end))) {
      uint64_t offset = 0;
      std::memcpy(&offset, &file_[record], outline_.offsetBytes);
      offset += offset > shiftAfter ? shift : 0;
      std::memcpy(&out[start + record - first], &offset, outline_.offsetBytes);
    }
  }

  void writeId(uint64_t id) {
    out += outline_.offsetBytes == 0 ? std::to_string(id) : std::string(reinterpret_cast<const char*>(&id), sizeof id);
  }

  [[nodiscard]] size_t startOf(std::string_view piece) const { return piece.data() - file_.data(); }
  [[nodiscard]] size_t endOf(std::string_view piece) const { return startOf(piece) + piece.size(); }

  void copyGeometry(const FbxOutline::Geometry& geometry, uint64_t id) {
    const uint64_t shift = out.size() - startOf(geometry.record);
    copy(startOf(geometry.record), startOf(geometry.id.bytes), 0, shift);
    writeId(id);
    copy(endOf(geometry.id.bytes), endOf(geometry.record), 0, shift);
    if (outline_.offsetBytes == 0) out += '\n';
  }

  std::string out;

 private:
  std::string_view file_;
  const FbxOutline& outline_;
};

}  // namespace

std::optional<std::string> separateInstances(std::string_view file, const FbxOutline& outline) {
  const Separation plan = planSeparation(outline);
  if (plan.copies.empty()) return std::nullopt;
  uint64_t addedBytes = 0;
  for (const FbxOutline::Geometry* geometry : plan.copies) addedBytes += geometry->record.size();
  const uint64_t allowed = std::min<uint64_t>(decodedBytesAllowed(file.size()),
                                              outline.offsetBytes == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX);
  checkLimit("the model, with a mesh for each set of materials,", file.size() + addedBytes, allowed, "bytes");

  // The copies go before one of the originals, which is a place where objects may stand.
  Rewriter rewriter(file, outline);
  const size_t place = rewriter.startOf(plan.copies.front()->record);
  size_t at = 0;
  const auto copyUpTo = [&](size_t end) {
    if (at <= place && place < end) {
      rewriter.copy(std::exchange(at, place), place, place, addedBytes);
      for (size_t i = 0; i < plan.copies.size(); ++i) rewriter.copyGeometry(*plan.copies[i], kFirstCopyId + i);
    }
    rewriter.copy(at, end, place, addedBytes);
  };
  for (const auto& [original, id] : plan.connections) {
    copyUpTo(rewriter.startOf(original.bytes));
    rewriter.writeId(id);
    at = rewriter.endOf(original.bytes);
  }
  copyUpTo(file.size());
  return std::move(rewriter.out);
}

}  // namespace vgeo
