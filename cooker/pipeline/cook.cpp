// The functions of vgeo/cook.h.
#include <vgeo/paths.h>
#include <cmath>

#include "geometry/parallel.h"
#include "import/import.h"
#include "pipeline/cook_scene.h"
#include "scene/arrays.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

// Raise it with every change that makes the same input cook to other bytes.
constexpr int kCookerRevision = 5;

Result<CookedAsset> cookChecked(const std::string& name, ErrorCode badInput, const CookSettings& settings,
                                const CookControl& control, const std::function<CookedAsset()>& cook) {
  if (const Status valid = checkSettings(name, settings); !valid) return valid.error();
  return failingByValue(name, badInput, [&] {
    if (control.progress && !control.progress("import", 0)) throw CookCancelled();
    return cook();
  });
}

}  // namespace

Status checkSettings(const std::string& name, const CookSettings& settings) {
  if (std::isfinite(settings.precisionMetres) && settings.precisionMetres >= 0) return {};
  return Error{ErrorCode::InvalidArgument, name + ": the precision must be a positive number of metres, or 0"};
}

Result<CookedAsset> cookFileIn(const std::filesystem::path& root, const std::filesystem::path& model,
                               const CookSettings& settings, const CookControl& control, WorkCache* cache) {
  return cookChecked(utf8FromPath(model), ErrorCode::Corrupt, settings, control, [&] {
    ImportedScene imported;
    withThreads(control.threads, [&] { imported = importScene(model, settings, root); });
    CookedAsset cooked = cookSource(std::move(imported.scene), settings, control, cache);
    cooked.warnings.insert(cooked.warnings.begin(), imported.warnings.begin(), imported.warnings.end());
    cooked.notes.insert(cooked.notes.begin(), imported.notes.begin(), imported.notes.end());
    cooked.dependencies = std::move(imported.dependencies);
    return cooked;
  });
}

Result<CookedAsset> cookFile(const std::filesystem::path& model, const CookSettings& settings,
                             const CookControl& control) {
  return cookFileIn({}, model, settings, control, nullptr);
}

Result<CookedAsset> cookScene(SceneData scene, const CookSettings& settings, const CookControl& control) {
  const std::string name = scene.name;
  return cookChecked(name, ErrorCode::InvalidArgument, settings, control,
                     [&] { return cookSource(adoptScene(std::move(scene), settings), settings, control); });
}

std::string cookerVersion() { return "cooker " + std::to_string(kCookerRevision) + ", " + VGEO_LIBRARY_VERSIONS; }

}  // namespace vgeo
