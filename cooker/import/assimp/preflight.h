#pragma once

#include "import/assimp/fbx_extras.h"
#include "import/assimp/read_scene.h"

namespace vgeo {

struct CheckedModel {
  std::shared_ptr<ByteSource> file;  ///< What Assimp is to read: the model, or a copy that it reads rightly.
  FbxExtras extras;
};

/// Throws CookError for a file that Assimp would read in part without a word, or that would make it exhaust the memory
/// or the stack: one that is cut short, claims more than it holds, or nests without end.
/// Warns of what Assimp will misread.
CheckedModel preflight(ModelFormat format, std::shared_ptr<ByteSource> file, ImportLog& log);

}  // namespace vgeo
