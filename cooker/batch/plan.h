// From the inputs that a user names to one job for each model.
#pragma once

#include "batch/config.h"

namespace vgeo {

inline constexpr const char* kAssetExtension = ".vgeo";

struct PlanOptions {
  std::vector<std::string> inputs;  ///< Files, folders, and lists of them as "@FILE".
  /// A .vgeo for one model, or a folder that mirrors the inputs. If empty, each output lies beside its model.
  std::filesystem::path output;
  std::filesystem::path base;  ///< If given, the folder that `output` mirrors.
  SettingsSources sources;
  std::filesystem::path outputRoot;  ///< If given, every Job::root.
};

struct Job {
  std::filesystem::path input;
  std::filesystem::path output;
  AssetSettings settings;
  std::vector<std::filesystem::path> configs;
  std::filesystem::path root;  ///< The top of the cooked tree that holds `output`.
};

/// Where the job's images go if it shares them.
std::filesystem::path sharedFolderOf(const Job& job);

struct Plan {
  std::vector<Job> jobs;                             ///< In the order of the inputs, and sorted within a folder.
  std::vector<std::filesystem::path> outputFolders;  ///< The trees that outputs go into.
  bool inputIsMissing = false;                       ///< Its job fails when it runs.
};

/// A request that can't be carried out as it was given.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws UsageError if two inputs have one output, and CookError for a bad list, folder or vgcook.toml.
Plan makePlan(const PlanOptions& options);

}  // namespace vgeo
