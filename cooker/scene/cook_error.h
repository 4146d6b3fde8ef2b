#pragma once

#include <vgeo/result.h>

#include <stdexcept>

namespace vgeo {

/// Input that can't be cooked. The message gives the place, the cause and what to do; the public functions that catch
/// it put the model's name in front.
class CookError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a cook throws when its progress callback asks it to stop.
struct CookCancelled : std::exception {};

/// For the public functions, which throw nothing. An error's message starts with `name`, and bad input gets `code`.
template <class Body>
auto failingByValue(const std::string& name, ErrorCode code, const Body& body) -> Result<decltype(body())> {
  const auto failure = [prefix = name + ": "](ErrorCode kind, const std::string& cause) {
    return Error{kind, cause.starts_with(prefix) ? cause : prefix + cause};
  };
  try {
    return body();
  } catch (const CookCancelled&) {
    return failure(ErrorCode::Cancelled, "cancelled");
  } catch (const std::bad_alloc&) {
    return failure(ErrorCode::OutOfMemory, "out of memory");
  } catch (const std::exception& error) {
    return failure(code, error.what());
  }
}

}  // namespace vgeo
