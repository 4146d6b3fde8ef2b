// What an FBX file, binary or text, holds and where, without its geometry being decoded.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace vgeo {

/// An object's number, as one record gives it.
struct FbxId {
  uint64_t value = 0;
  std::string_view bytes;
};

/// One that an artist has added to a node or a material.
struct FbxProperty {
  std::string_view name;
  std::string_view type;
  std::string_view text;
  std::vector<double> numbers;
};

/// Its views lie in the file.
struct FbxOutline {
  struct Geometry {
    FbxId id;
    std::string_view record;  ///< With the records within it.
  };
  std::map<uint64_t, std::string> models;  ///< With their names.
  std::set<uint64_t> hidden;               ///< The objects whose own Visibility is 0.
  std::set<uint64_t> lodGroups;
  std::map<uint64_t, Geometry> geometries;
  std::map<uint64_t, std::string> materials;   ///< With their names.
  std::multimap<uint64_t, FbxId> members;      ///< By their owner, in the file's order. The root is 0.
  std::multimap<uint64_t, uint64_t> children;  ///< The same, without those that serve a property of their owner.
  std::multimap<uint64_t, FbxProperty> userProperties;  ///< By their owner.

  /// Each record of a binary file starts with the offset of its end, in this many bytes. It is 0 for a text file.
  size_t offsetBytes = 0;
  std::vector<size_t> binaryRecords;  ///< Where each starts, in ascending order.
};

/// Throws CookError for a file that is too old, is cut short, claims more than it holds, or nests too deeply.
FbxOutline readFbxOutline(std::string_view file);

}  // namespace vgeo
