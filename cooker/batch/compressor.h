// The studio's own program, which turns images into a GPU's formats. docs/textures.md gives its command line.
#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "image/mip_dds.h"

namespace vgeo {

struct CompressorCommand {
  std::vector<std::string> words;            ///< The program's path, then its arguments. Empty for no command.
  std::vector<std::filesystem::path> files;  ///< The program, and the arguments that name a file, such as a script.
  std::string identity;                      ///< A hash of the arguments and of the contents of `files`.
  bool hasOwnRole = false;                   ///< Its flag named the role, so a flag without one leaves it.
};

/// One for each ImageRole.
using Compressors = std::array<CompressorCommand, 4>;

/// Reads "[ROLE=]PROGRAM ARGUMENT...", and finds the program. Throws CookError.
void setCompressor(std::string_view text, Compressors& compressors);

/// Text that differs for compressors that may give other bytes. Empty if there is no command.
std::string describeCompressors(const Compressors& compressors);

struct CompressorCache {
  std::filesystem::path folder;
  int64_t notBeforeNs = 0;  ///< Results that were last used earlier are made again.
};

/// The KTX2 or DDS file for a PNG, JPEG, WebP or TGA file. Of the processes that ask for one result together, one runs
/// the command and the others wait. Throws CookError, whose message continues a sentence that starts with the image's
/// name.
std::vector<uint8_t> compressImage(std::span<const uint8_t> file, const ImageUse& use, const CompressorCommand& command,
                                   const CompressorCache& cache);

}  // namespace vgeo
