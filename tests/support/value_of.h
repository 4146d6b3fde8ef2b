#pragma once

#include <vgeo/result.h>

#include <stdexcept>

namespace vgeo::test {

/// Throws on failure, which fails the test with the error's message.
template <class T>
T valueOf(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

}  // namespace vgeo::test
