// Tells Make and Ninja what each output depends on.
#pragma once

#include "batch/compressor.h"
#include "batch/plan.h"
#include "batch/record.h"

namespace vgeo {

/// Escapes a path for a rule. Throws CookError for one with a line break, which no depfile can hold.
std::string escapeForDepfile(std::string_view path);

/// Writes a rule for each job, then an empty one for each file, so that deleting a texture stops no build.
/// It also touches every good output, since Make runs a rule again until its target is the newest.
void writeDepfile(const std::filesystem::path& path, std::span<const Job> jobs, std::span<const Outcome> outcomes,
                  const Compressors& compressors = {});

}  // namespace vgeo
