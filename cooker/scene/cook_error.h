#pragma once

#include <stdexcept>

namespace vgeo {

/// Input that can't be cooked. The message gives the place, the cause and what to do; the public functions that catch
/// it put the model's name in front.
class CookError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace vgeo
