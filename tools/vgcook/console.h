// Text for people: messages, tables and progress bars.
#pragma once

#include "batch/batch.h"

namespace vgeo::vgcook {

/// One line on standard error, after "error: ", "warning: " or the like unless `kind` is empty.
void say(std::string_view kind, std::string_view message);

/// Columns as wide as their cells. `alignments` has an 'l' or an 'r' for each.
std::string formatTable(std::string_view alignments, const std::vector<std::vector<std::string>>& rows);

/// On a terminal, bars that stay below the messages. Elsewhere a plain line now and then, so that a long cook doesn't
/// look like a hang in a log.
class ProgressDisplay {
 public:
  void show(const BatchProgress& progress);
  /// Call it before any message.
  void clear();

 private:
  size_t lines_ = 0;
  double loggedSeconds_ = 0;
};

}  // namespace vgeo::vgcook
