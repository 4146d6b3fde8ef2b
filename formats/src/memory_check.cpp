#include <vgeo/memory_check.h>

#include <new>

namespace vgeo {

Status checkMemory(uint64_t bytes, std::string_view what) {
  constexpr uint64_t kGrantedBytes = 64 << 10;
  if (bytes <= kGrantedBytes) return {};
  // Volatile, or the compiler may leave out an allocation that is never used.
  void* volatile trial = std::in_range<size_t>(bytes) ? ::operator new(bytes, std::nothrow) : nullptr;
  if (trial == nullptr) {
    return Error{ErrorCode::OutOfMemory, std::string(what) + ": out of memory for " + std::to_string(bytes) + " bytes"};
  }
  ::operator delete(trial);
  return {};
}

}  // namespace vgeo
