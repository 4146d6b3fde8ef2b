// An FBX file's objects, with their properties and the connections between them.
#pragma once

#include <glm/vec3.hpp>
#include <map>

#include "import/fbx/records.h"

namespace vgeo::fbx {

/// An object's own properties, over those of its kind's template. Names are given in lower case, and match in any.
class Properties {
 public:
  Properties(const Record& own, const Record& defaults);

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] bool hasOwn(const std::string& name) const { return has(name) && values_.at(name).isOwn; }
  [[nodiscard]] double number(const std::string& name, double fallback) const;
  /// One number stands for all three. Of two, the third is the fallback's.
  [[nodiscard]] glm::dvec3 vector(const std::string& name, glm::dvec3 fallback) const;
  [[nodiscard]] std::string_view text(const std::string& name) const;
  /// The first text whose name ends so.
  [[nodiscard]] std::string_view textEndingIn(std::string_view suffix) const;

 private:
  struct Entry {
    std::vector<Value> values;
    bool isOwn = false;
  };
  std::map<std::string, Entry> values_;
};

struct Object;

struct Member {
  const Object* object = nullptr;
  std::string_view property;  ///< The owner's that it serves. Empty if it belongs to the owner as a whole.
};

struct Object {
  std::string_view kind;  ///< Such as "Model" or "Geometry".
  std::string_view type;  ///< Such as "Mesh" or "Camera".
  std::string name;
  const Record* record = nullptr;
  const Record* defaults = nullptr;
  std::vector<Member> members;  ///< In the file's order.

  [[nodiscard]] Properties properties() const { return {(*record)["Properties70"], *defaults}; }
  /// Those of one kind that belong to it as a whole.
  [[nodiscard]] std::vector<const Object*> membersOf(std::string_view wanted) const;
  /// The properties that an artist has added, as a JSON object. Empty if there are none.
  [[nodiscard]] std::string extras() const;
};

class Document {
 public:
  /// It keeps views into `file`. Throws CookError.
  explicit Document(std::string_view file);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  [[nodiscard]] Encoding encoding() const { return records_.encoding; }
  /// Its members are the nodes at the top, and its properties the file's axes and unit.
  [[nodiscard]] const Object& root() const { return objects_.at(0); }
  [[nodiscard]] const std::map<uint64_t, Object>& objects() const { return objects_; }
  [[nodiscard]] bool isFromBlender() const;

 private:
  Record records_;
  std::map<uint64_t, Object> objects_;
};

}  // namespace vgeo::fbx
