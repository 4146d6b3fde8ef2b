// The readers of the formats that scans come in. They throw CookError.
#pragma once

#include "import/scans/scan.h"

namespace vgeo {

/// With its material libraries, which it finds through the context.
Scan readObj(const ByteSource& file, ImportContext& context);

Scan readPly(const ByteSource& file, ImportLog& log);

/// The facets' normals are left out. They only repeat the winding, and would make every curved surface faceted.
Scan readStl(const ByteSource& file, ImportLog& log);

}  // namespace vgeo
