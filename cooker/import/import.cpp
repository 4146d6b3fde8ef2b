#include "import/import.h"

#include <cstdlib>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "import/assimp/read_scene.h"
#include "import/gltf/normalise.h"
#include "import/materials.h"
#include "import/placed_meshes.h"
#include "import/text.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

std::optional<ModelFormat> formatOf(const std::filesystem::path& path) {
  const std::string extension = lowerCase(utf8FromPath(path.extension()));
  if (extension == ".gltf" || extension == ".glb") return ModelFormat::Gltf;
  if (extension == ".fbx") return ModelFormat::Fbx;
  if (extension == ".obj") return ModelFormat::Obj;
  if (extension == ".ply") return ModelFormat::Ply;
  if (extension == ".stl") return ModelFormat::Stl;
  return std::nullopt;
}

/// Assimp allocates each face alone. Glibc would keep all that memory for this thread, while others build the DAG.
void returnFreedMemory([[maybe_unused]] const SourceScene& scene) {
#ifdef __GLIBC__
  constexpr size_t kWorthTheTime = 2'000'000;
  size_t triangles = 0;
  for (const SourceMesh& mesh : scene.meshes) triangles += mesh.triangleCount();
  if (triangles >= kWorthTheTime) malloc_trim(0);
#endif
}

[[noreturn]] void refuseEmptyScene(const ImportLog& log) {
  std::string message = "the scene has no triangles";
  for (const std::string& note : log.notes()) message += "; " + note;
  throw CookError(message + "; export it with its meshes");
}

/// A name that the model leaves out comes from the other side: a mesh's from its first placement, and the reverse.
void fillInNames(SourceScene& scene) {
  for (Placement& placement : scene.placements) {
    std::string& meshName = scene.meshes[placement.mesh].name;
    if (meshName.empty()) meshName = placement.name.empty() ? "mesh" + std::to_string(placement.mesh) : placement.name;
    if (placement.name.empty()) placement.name = meshName;
  }
}

}  // namespace

ImportedScene importScene(const std::filesystem::path& model, const CookSettings& settings) {
  ImportContext context(model, settings);
  const std::optional<ModelFormat> format = formatOf(model);
  if (!format) throw CookError("the file's extension is none of .gltf, .glb, .fbx, .obj, .ply and .stl");

  auto [scene, unitMetres] = *format == ModelFormat::Gltf
                                 ? readPlainGltf(normaliseGltf(context.files.model(), context), context.log)
                                 : readScene(*format, context);
  returnFreedMemory(scene);
  dropEmptyMeshes(scene);
  if (scene.meshes.empty()) refuseEmptyScene(context.log);
  fillInNames(scene);
  finishMaterials(scene, context);
  if (settings.merge) {
    mergePlacements(scene);
  } else {
    bakeScale(scene, unitMetres);
  }
  return {std::move(scene), context.log.warnings(), context.log.notes(), context.files.dependencies()};
}

bool isModelPath(const std::filesystem::path& path) { return formatOf(path).has_value(); }

}  // namespace vgeo
