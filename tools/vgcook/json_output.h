// Everything that --json prints. The fields are a promise: add to them, and change none.
#pragma once

#include "batch/cache.h"
#include "commands.h"
#include "inspect/verify.h"

namespace vgeo::vgcook {

/// `error` is what failed beside the assets, or empty.
void printCookJson(const CookCommand& command, std::span<const Job> jobs, std::span<const Outcome> outcomes,
                   std::span<const std::filesystem::path> pruned, const std::string& error);

/// Reads back a farm's entries of "assets", keyed by output, so that what its workers cooked or failed shows as such.
void adoptFarmResults(const std::filesystem::path& file, std::span<const Job> jobs, std::span<Outcome> outcomes);

void printInfoJson(const AssetReader& reader);
void printVerifyJson(const std::filesystem::path& file, const Asset& asset, const Verification& verdict);
void printExtractJson(const std::filesystem::path& output, uint64_t triangles, std::optional<float> errorMetres,
                      const std::vector<std::string>& warnings);
void printTrimJson(const CacheTrim& trim);
void printErrorJson(const std::string& error);

}  // namespace vgeo::vgcook
