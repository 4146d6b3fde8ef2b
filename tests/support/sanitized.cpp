#include "support/sanitized.h"

namespace vgeo::test {

#ifdef __SANITIZE_ADDRESS__
const bool kSanitized = true;
#else
const bool kSanitized = false;
#endif

}  // namespace vgeo::test
