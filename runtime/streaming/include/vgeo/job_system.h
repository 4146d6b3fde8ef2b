#pragma once

#include <functional>

namespace vgeo {

/// The host's job system. It must run each job once, on any thread, now or later. A job reads from a ByteSource, so it
/// may block. It owns all that it touches, and may outlive whatever started it.
using JobSystem = std::function<void(std::function<void()> job)>;

}  // namespace vgeo
