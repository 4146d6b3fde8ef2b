#include "import/assimp/preflight.h"

namespace vgeo {

void preflight(ModelFormat, const ByteSource&) {}

}  // namespace vgeo
