#pragma once

#include <vgeo/cook.h>

#include "import/image_set.h"

namespace vgeo {

/// What the steps of one import share.
struct ImportContext {
  ImportContext(const std::filesystem::path& model, const CookSettings& cookSettings)
      : settings(cookSettings), files(model), images(files, log) {}
  ImportContext(const ImportContext&) = delete;
  ImportContext& operator=(const ImportContext&) = delete;

  const CookSettings& settings;
  ImportLog log;
  ModelFiles files;
  ImageSet images;
};

}  // namespace vgeo
