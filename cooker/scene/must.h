// From the failures by value of formats and cut to the cooker's exception.
#pragma once

#include <vgeo/result.h>

#include "scene/cook_error.h"

namespace vgeo {

template <class T>
T must(Result<T> result) {
  if (!result) throw CookError(result.error().message);
  return *std::move(result);
}

inline void must(const Status& status) {
  if (!status) throw CookError(status.error().message);
}

}  // namespace vgeo
