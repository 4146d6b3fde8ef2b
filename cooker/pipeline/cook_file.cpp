#include <algorithm>
#include <cmath>

#include "geometry/parallel.h"
#include "import/import.h"
#include "pipeline/cook_scene.h"
#include "pipeline/plants.h"

namespace vgeo {
namespace {

// Raise it with every change that makes the same input cook to other bytes.
constexpr int kCookerRevision = 1;

CookedAsset importAndCook(const std::filesystem::path& model, const CookSettings& settings,
                          const CookControl& control) {
  if (control.progress && !control.progress("import", 0)) throw CookCancelled();
  ImportedScene imported = importScene(model, settings);
  if (settings.foliage && settings.joinPlants && !settings.lockBorder) {
    withThreads(control.threads,
                [&] { std::ranges::move(joinSplitPlants(imported.scene), std::back_inserter(imported.notes)); });
  }
  CookedAsset cooked = cookScene(std::move(imported.scene), settings, control);
  cooked.warnings.insert(cooked.warnings.begin(), imported.warnings.begin(), imported.warnings.end());
  cooked.notes = std::move(imported.notes);
  cooked.dependencies = std::move(imported.dependencies);
  return cooked;
}

}  // namespace

Result<CookedAsset> cookFile(const std::filesystem::path& model, const CookSettings& settings,
                             const CookControl& control) {
  const auto failure = [&](ErrorCode code, const std::string& cause) {
    const std::string prefix = model.string() + ": ";
    return Error{code, cause.starts_with(prefix) ? cause : prefix + cause};
  };
  if (!std::isfinite(settings.precisionMetres) || settings.precisionMetres < 0) {
    return failure(ErrorCode::InvalidArgument, "the precision must be a positive number of metres, or 0");
  }
  try {
    return importAndCook(model, settings, control);
  } catch (const CookCancelled&) {
    return failure(ErrorCode::Cancelled, "cancelled");
  } catch (const std::bad_alloc&) {
    return failure(ErrorCode::OutOfMemory, "out of memory");
  } catch (const std::exception& error) {
    return failure(ErrorCode::Corrupt, error.what());
  }
}

std::string cookerVersion() { return "cooker " + std::to_string(kCookerRevision) + ", " + VGEO_LIBRARY_VERSIONS; }

}  // namespace vgeo
