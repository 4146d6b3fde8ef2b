// What batches need of the operating system beyond the standard library. A port replaces system.cpp alone.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vgeo {

using Clock = std::chrono::steady_clock;

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// What the file system says of a file. Any write changes it, unless two fall into one tick of its clock.
struct Stamp {
  uint64_t bytes = 0;
  uint64_t inode = 0;  ///< 0 if there is no such file.
  int64_t modifiedNs = 0;
  int64_t changedNs = 0;  ///< Unlike modifiedNs, no tool can set this back.
  bool operator==(const Stamp&) const = default;
};

Stamp stampOf(const std::filesystem::path& path);

/// The clock that stamps are taken from.
int64_t fileClockNs();

/// Whether a program on this machine is still writing the file. False where the system won't say.
bool isOpenForWriting(const std::filesystem::path& path);

unsigned usableCores();

/// The machine's memory, or the container's limit if that is lower.
uint64_t usableMemoryBytes();

/// The width of the terminal on standard error. 0 if that is no terminal, or one that can't move its cursor.
unsigned terminalColumns();

/// From now on Ctrl-C and requests to terminate only make interrupted() true.
void catchInterrupts();
bool interrupted();

/// Standard input is a pipe that nobody writes to. Its closing, as by its owner's death, becomes a request to
/// terminate.
void terminateWithInput();

/// Ends the program with the signal that was caught, so that the shell or build that started it stops too.
[[noreturn]] void exitAsInterrupted();

/// While one exists, a Child that is asked to stop goes on. It keeps temporary files from being left behind.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

/// A name with a slash is a path. Another is looked for in the absolute folders of PATH. Empty if there is no program.
std::filesystem::path findProgram(const std::string& name);

struct ProgramEnd {
  std::string failure;    ///< Empty, or such as "ended with code 1".
  std::string lastWords;  ///< The end of what it printed, on one line.
};

/// Runs the program at the path `words[0]`, without a shell and with no input. It is killed, with what it started, if
/// this Child is asked to stop while Uninterrupted. Throws CookError if the system has no room for another process.
ProgramEnd runProgram(std::vector<std::string> words);

/// A new folder among the system's temporary files, which goes with this object. Throws CookError.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Waits until no other process holds the lock of this path. It only spares work: where the file can't be made or
/// locked, it holds nothing.
class FileLock {
 public:
  explicit FileLock(std::filesystem::path path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  std::filesystem::path path_;
  int file_ = -1;
};

/// A copy of this process that runs one function, and ends with its parent. Start it while no other thread runs.
class Child {
 public:
  using Send = std::function<void(std::string_view bytes)>;

  /// Throws CookError if the system has no room for another process.
  explicit Child(const std::function<void(const Send&)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Stops the child if it still runs, and waits until it has.
  ~Child();

  /// Appends what the child has sent, without waiting. False once it has ended.
  bool receive(std::string& bytes) const;
  /// After the end: empty if the function returned, else what became of the process.
  std::string wait();
  /// The resident memory that it doesn't share with other programs.
  [[nodiscard]] uint64_t memoryBytes() const;

  /// Returns when a child has sent something or ended, on an interrupt, or after the time.
  static void waitForAny(std::span<const Child* const> children, int milliseconds);

 private:
  int process_ = -1;
  int pipe_ = -1;
};

}  // namespace vgeo
