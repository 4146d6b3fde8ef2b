#pragma once

#include "import/assimp/read_scene.h"

namespace vgeo {

/// Throws CookError for a file that Assimp would read in part without a word, or that would make it exhaust the memory
/// or the stack: one that is cut short, claims more than it holds, or nests without end.
/// Warns of what Assimp will misread. Returns what Assimp is to read: `file`, or one that it reads rightly.
std::shared_ptr<ByteSource> preflight(ModelFormat format, std::shared_ptr<ByteSource> file, ImportLog& log);

}  // namespace vgeo
