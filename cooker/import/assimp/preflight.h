#pragma once

#include "import/assimp/read_scene.h"

namespace vgeo {

/// Throws CookError for a file that Assimp would read in part without a word, or that would make it exhaust the memory
/// or the stack: one that is cut short, claims more than it holds, or nests without end.
/// Warns of what Assimp will misread.
void preflight(ModelFormat format, const ByteSource& file, ImportLog& log);

/// The part of `preflight` for FBX, binary or text.
void preflightFbx(std::string_view file, ImportLog& log);

}  // namespace vgeo
