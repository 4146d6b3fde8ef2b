// The records that lie beside outputs, in a hidden folder: one file each, so that any number of processes may cook
// into one tree.
#pragma once

#include "batch/plan.h"
#include "batch/record.h"

namespace vgeo {

inline constexpr const char* kRecordFolder = ".vgcook";

std::optional<Record> readOutputRecord(const std::filesystem::path& output);

/// Fills in Record::source, and writes the record unless it equals `stored`. One that is lost or torn only costs a
/// cook, so it is neither synced nor is a failure reported.
void saveOutputRecord(const Job& job, Record& record, const std::optional<Record>& stored);

/// Outputs in the plan's trees that vgcook wrote, that nobody has changed since, and whose model is gone.
std::vector<std::filesystem::path> findOrphans(const Plan& plan);

/// Removes an output, its record, and the folders below `plan.outputFolders` that this leaves empty.
void removeOutput(const Plan& plan, const std::filesystem::path& output);

/// Whether the file is a temporary one that a killed writer left.
bool isAbandoned(const std::filesystem::directory_entry& file);

/// Removes the abandoned files of one folder.
void sweepFolder(const std::filesystem::path& folder);

}  // namespace vgeo
