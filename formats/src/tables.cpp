#include "tables.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <string_view>

namespace vgeo {
namespace {

constexpr uint32_t kSectionRequired = 1;

// Each record's fields, in file order, once for writing and reading.
template <class T, class Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

void fields(auto& io, Is<Sphere> auto& r) { io(r.centre, r.radius); }
void fields(auto& io, Is<Range> auto& r) { io(r.first, r.count); }
void fields(auto& io, Is<Blob> auto& r) { io(r.offset, r.bytes, r.checksum); }
void fields(auto& io, Is<Page> auto& r) { io(r.blob, r.decodedBytes, r.dependencies); }
void fields(auto& io, Is<Placement> auto& r) { io(r.name, r.mesh, r.transform.rows); }
void fields(auto& io, Is<SceneNode> auto& r) { io(r.name, r.parent, r.transform.rows, r.extras); }
void fields(auto& io, Is<PartRun> auto& r) { io(r.cluster, r.parts); }
void fields(auto& io, Is<Assembly> auto& r) { io(r.blob, r.runs, r.parts); }
void fields(auto& io, Is<Image> auto& r) { io(r.path, r.mimeType, r.hash, r.blob); }
void fields(auto& io, Is<Texture> auto& r) { io(r.image, r.uvSet, r.wrapU, r.wrapV, r.nearest, r.uvTransform); }
void fields(auto& io, Is<Node> auto& r) { io(r.lodBounds, r.maxError, r.cullBounds, r.children, r.leaf); }
void fields(auto& io, Is<Cluster> auto& r) {
  io(r.group, r.producer, r.material, r.page, r.triangleCount, r.vertexCount);
}
void fields(auto& io, Is<Group> auto& r) {
  io(r.lodBounds, r.error, r.cullBounds, r.clusters, r.level, r.method, r.bound);
}
void fields(auto& io, Is<Level> auto& r) {
  io(r.groups, r.clusters, r.treeRoot, r.triangles, r.minOwnError, r.maxOwnError, r.minParentError, r.maxParentError);
}
void fields(auto& io, Is<Mesh> auto& r) {
  io(r.name, r.origin, r.gridExponent);
  io(r.format.normalBits, r.format.colourBits, r.format.uvSets, r.format.colourSets, r.format.tangents);
  io(r.borderLocked, r.boundsMin, r.boundsMax, r.lodBounds, r.cullBounds, r.levels, r.groups, r.clusters);
}
void fields(auto& io, Is<Material> auto& r) {
  io(r.name, r.baseColour, r.emissive, r.metallic, r.roughness, r.normalScale, r.occlusionStrength, r.alphaCutoff);
  io(r.alphaMode, r.doubleSided, r.standsFor);
  for (const auto slot : kTextureSlots) io(r.*slot);
}

/// The optional sections. Most are *columns*: one more field for each record of another table. Each is empty where the
/// defaults hold.
struct Additions {
  std::vector<VertexColours> vertexColours;
  std::vector<std::string> materialExtras;
  std::vector<uint32_t> placementNodes;
  std::vector<std::string> sharedFiles;
  std::vector<SceneNode> sceneNodes;
  std::vector<Assembly> assemblies;  ///< At most one.
};

void forEachColumn(auto& additions, auto& asset, auto&& visit) {
  visit("VCOL", "material", additions.vertexColours, asset.materials, &Material::vertexColours);
  visit("MEXT", "material", additions.materialExtras, asset.materials, &Material::extras);
  visit("PNOD", "placement", additions.placementNodes, asset.placements, &Placement::node);
  visit("ISHR", "image", additions.sharedFiles, asset.images, &Image::sharedFile);
}

Additions additionsOf(const Asset& asset) {
  Additions additions{.sceneNodes = asset.sceneNodes};
  forEachColumn(additions, asset,
                []<class Record>(const char*, const char*, auto& column, const std::vector<Record>& table, auto field) {
                  const Record defaults;
                  if (std::ranges::all_of(table, [&](const Record& r) { return r.*field == defaults.*field; })) return;
                  for (const Record& record : table) column.push_back(record.*field);
                });
  if (asset.assembly.blob != kNone) additions.assemblies = {asset.assembly};
  return additions;
}

Status applyAdditions(Additions additions, const std::set<std::string>& seen, Asset& asset) {
  std::string fault;
  forEachColumn(additions, asset, [&](const std::string& tag, const char* noun, auto& column, auto& table, auto field) {
    if (!seen.contains(tag)) return;
    if (column.size() != table.size()) {
      fault = "the section " + tag + " doesn't have one record for each " + noun;
      return;
    }
    for (size_t i = 0; i < table.size(); ++i) table[i].*field = std::move(column[i]);
  });
  if (!fault.empty()) return Error{ErrorCode::Corrupt, fault};
  asset.sceneNodes = std::move(additions.sceneNodes);

  if (additions.assemblies.empty()) return {};
  if (additions.assemblies.size() > 1 || additions.assemblies[0].blob == kNone) {
    return Error{ErrorCode::Corrupt, "the section ASMB doesn't name one blob"};
  }
  asset.assembly = std::move(additions.assemblies[0]);
  for (Placement& placement : asset.placements) placement.separate = true;
  for (const uint32_t part : asset.assembly.parts) {
    if (part < asset.placements.size()) asset.placements[part].separate = false;
  }
  return {};
}

void forEachRequiredSection(auto& asset, auto&& visit) {
  visit("MESH", asset.meshes);
  visit("PLAC", asset.placements);
  visit("MATL", asset.materials);
  visit("IMAG", asset.images);
  visit("LEVL", asset.levels);
  visit("GRUP", asset.groups);
  visit("CLUS", asset.clusters);
  visit("NODE", asset.nodes);
  visit("PAGE", asset.pages);
  visit("PDEP", asset.pageDependencies);
  visit("ROOT", asset.rootPageCount);
  visit("BLOB", asset.blobs);
}

void forEachOptionalSection(auto& additions, auto&& visit) {
  visit("VCOL", additions.vertexColours);
  visit("ASMB", additions.assemblies);
  visit("TREE", additions.sceneNodes);
  visit("PNOD", additions.placementNodes);
  visit("MEXT", additions.materialExtras);
  visit("ISHR", additions.sharedFiles);
}

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept List = requires(T list) { list.resize(0); };
template <class T>
concept Array = requires { std::tuple_size<T>::value; };

struct Writer {
  std::vector<uint8_t> bytes;

  void operator()(const auto&... values) { (write(values), ...); }

  template <class T>
  void write(const T& value) {
    if constexpr (Number<T>) {
      bytes.resize(bytes.size() + sizeof value);
      std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
    } else if constexpr (List<T> || Array<T>) {
      if constexpr (List<T>) write(static_cast<uint32_t>(value.size()));
      for (const auto& item : value) write(item);
    } else {
      fields(*this, value);
    }
  }
};

struct Reader {
  std::span<const uint8_t> bytes;
  bool failed = false;

  void operator()(auto&... values) { (read(values), ...); }

  std::span<const uint8_t> take(uint64_t count) {
    failed = failed || count > bytes.size();
    if (failed) return {};
    const auto taken = bytes.first(count);
    bytes = bytes.subspan(count);
    return taken;
  }

  template <class T>
  void read(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      uint8_t byte = 0;
      read(byte);
      value = byte != 0;
    } else if constexpr (Number<T>) {
      if (const auto taken = take(sizeof value); !failed) std::memcpy(&value, taken.data(), sizeof value);
    } else if constexpr (List<T>) {
      // Grown item by item, so that a false count allocates no more than the bytes can fill.
      uint32_t count = 0;
      for (read(count); count > 0 && !failed; --count) read(value.emplace_back());
    } else if constexpr (Array<T>) {
      for (auto& item : value) read(item);
    } else {
      fields(*this, value);
    }
  }

  void read(std::string& text) {
    uint32_t count = 0;
    read(count);
    const auto taken = take(count);
    text.assign(taken.begin(), taken.end());
  }
};

std::string printable(std::string tag) {
  std::ranges::replace_if(tag, [](char c) { return c < ' ' || c > '~'; }, '?');
  return tag;
}

}  // namespace

std::vector<uint8_t> serialiseTables(const Asset& asset) {
  Writer file;
  const auto writeSection = [&](std::string_view tag, uint32_t flags, const auto& table) {
    Writer section;
    section(table);
    file(tag[0], tag[1], tag[2], tag[3], flags, uint64_t{section.bytes.size()});
    file.bytes.insert(file.bytes.end(), section.bytes.begin(), section.bytes.end());
  };
  forEachRequiredSection(asset,
                         [&](const char* tag, const auto& table) { writeSection(tag, kSectionRequired, table); });
  const Additions additions = additionsOf(asset);
  forEachOptionalSection(additions, [&](const char* tag, const auto& table) {
    if (!table.empty()) writeSection(tag, 0, table);
  });
  return std::move(file.bytes);
}

Result<Asset> parseTables(std::span<const uint8_t> bytes) {
  Asset asset;
  Additions additions;
  std::set<std::string> seen;
  for (Reader file{bytes}; !file.bytes.empty();) {
    std::string tag(4, ' ');
    uint32_t flags = 0;
    uint64_t size = 0;
    file(tag[0], tag[1], tag[2], tag[3], flags, size);
    Reader section{file.take(size)};
    if (file.failed) return Error{ErrorCode::Corrupt, "a section runs past the end of the tables"};
    if (seen.contains(tag)) return Error{ErrorCode::Corrupt, "the section " + tag + " appears twice"};

    const auto readIfNamed = [&](const char* name, auto& table) {
      if (tag != name) return;
      seen.insert(tag);
      section(table);
    };
    forEachRequiredSection(asset, readIfNamed);
    forEachOptionalSection(additions, readIfNamed);
    if (!seen.contains(tag)) {
      if ((flags & kSectionRequired) == 0) continue;
      return Error{ErrorCode::Unsupported, "it needs the section " + printable(tag) + ", which a newer vgeo reads"};
    }
    if (section.failed || !section.bytes.empty()) {
      return Error{ErrorCode::Corrupt, "the section " + tag + " is not as long as its records"};
    }
  }
  std::string missing;
  forEachRequiredSection(asset, [&](const char* tag, const auto&) {
    if (missing.empty() && !seen.contains(tag)) missing = tag;
  });
  if (!missing.empty()) return Error{ErrorCode::Corrupt, "the section " + missing + " is missing"};
  if (Status applied = applyAdditions(std::move(additions), seen, asset); !applied) return applied.error();
  return asset;
}

}  // namespace vgeo
