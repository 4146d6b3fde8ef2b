// Linux.
#include "batch/system.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <vector>

#include "batch/cgroups.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

std::atomic<int> caughtSignal = 0;
std::atomic<bool> holdingOff = false;
std::atomic<bool> stopWanted = false;

int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

CookError startRefusal(int cause) { return CookError(std::string("can't start a process: ") + std::strerror(cause)); }

void stopChild(int /*signal*/) {
  stopWanted = true;
  if (!holdingOff) ::_exit(1);
}

void sendAll(int pipe, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(pipe, bytes.data(), bytes.size());
    if (put < 0 && errno != EINTR) ::_exit(1);
    bytes.remove_prefix(std::max<ssize_t>(put, 0));
  }
}

/// An exception must not unwind into the parent's code, so it aborts.
[[noreturn]] void runChild(pid_t parent, int pipe, const std::function<void(const Child::Send&)>& body) noexcept {
  // A terminal sends these to the whole group. The parent decides, and passes on a SIGTERM.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGTERM, stopChild);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);
  // Whatever a library prints stays out of --json.
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  body([pipe](std::string_view bytes) { sendAll(pipe, bytes); });
  ::_exit(0);
}

/// Other threads may have held locks at the fork, so this makes system calls alone.
[[noreturn]] void becomeProgram(pid_t parent, int pipe, char* const* arguments) {
  constexpr int kCannotRun = 127;  // As shells have it.
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  for (const int signal : {SIGINT, SIGHUP, SIGXFSZ}) std::signal(signal, SIG_DFL);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(pipe, STDOUT_FILENO);
  ::dup2(pipe, STDERR_FILENO);
  ::execv(arguments[0], arguments);
  ::_exit(kCannotRun);
}

/// Appends what has come, and keeps only the end. False at the end of the pipe.
bool readLastWords(int pipe, std::string& text) {
  constexpr size_t kMostLetters = 300;
  std::array<char, 4096> block;
  ssize_t got = 0;
  while (!stopWanted && (got = ::read(pipe, block.data(), block.size())) > 0) {
    for (const char letter : std::span(block).first(got)) {
      const bool isSpace = static_cast<unsigned char>(letter) <= ' ';
      if (!isSpace || !(text.empty() || text.ends_with(' '))) text += isSpace ? ' ' : letter;
    }
    text.erase(0, text.size() - std::min(text.size(), kMostLetters));
  }
  return got != 0;
}

}  // namespace

Stamp stampOf(const std::filesystem::path& path) {
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0) return {};
  return {static_cast<uint64_t>(facts.st_size), std::max<uint64_t>(facts.st_ino, 1), nanoseconds(facts.st_mtim),
          nanoseconds(facts.st_ctim)};
}

int64_t fileClockNs() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanoseconds(now);
}

bool isOpenForWriting(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  // NFS and SMB refuse a lease on every file that the server has not delegated, written or not.
  constexpr std::array<uint32_t, 3> kNetworkSystems{NFS_SUPER_MAGIC, 0xff534d42 /* CIFS */, 0xfe534d42 /* SMB 2 */};
  struct statfs system{};
  if (::statfs(path.c_str(), &system) == 0 &&
      std::ranges::count(kNetworkSystems, static_cast<uint32_t>(system.f_type)) > 0) {
    return false;
  }
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return false;
  // A read lease is refused while there is a writer. One who arrives during it causes a signal: make that a quiet one.
  ::fcntl(file, F_SETSIG, SIGURG);
  const bool refused = ::fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  ::close(file);
  return refused;
}

unsigned usableCores() {
  cpu_set_t cores;
  const long allowed =
      ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : ::sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<unsigned>(std::min(static_cast<double>(allowed), std::ceil(readGroupLimits().cores)));
}

uint64_t usableMemoryBytes() {
  const uint64_t machine = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  return std::min(machine, readGroupLimits().memoryBytes);
}

unsigned terminalColumns() {
  const char* kind = std::getenv("TERM");
  winsize size{};
  if ((kind && std::string_view(kind) == "dumb") || ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  constexpr unsigned kUsualColumns = 80;
  return size.ws_col > 0 ? size.ws_col : kUsualColumns;
}

void catchInterrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup asks for a signal to be ignored by starting us that way.
    if (std::signal(signal, [](int caught) { caughtSignal = caught; }) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A write past the limit on file sizes then fails as one to a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted() { return caughtSignal != 0; }

void terminateWithInput() {
  ::fcntl(STDIN_FILENO, F_SETOWN, ::getpid());
  ::fcntl(STDIN_FILENO, F_SETSIG, SIGTERM);
  ::fcntl(STDIN_FILENO, F_SETFL, O_ASYNC);
  if (pollfd input{.fd = STDIN_FILENO}; ::poll(&input, 1, 0) > 0) std::raise(SIGTERM);
}

void exitAsInterrupted() {
  std::fflush(nullptr);
  std::signal(caughtSignal, SIG_DFL);
  std::raise(caughtSignal);
  ::_exit(1);
}

Uninterrupted::Uninterrupted() { holdingOff = true; }

Uninterrupted::~Uninterrupted() {
  holdingOff = false;
  if (stopWanted) ::_exit(1);
}

std::filesystem::path findProgram(const std::string& name) {
  const auto isProgram = [](const std::filesystem::path& path) {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error) && ::access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) return isProgram(name) ? name : "";
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path program = std::filesystem::path(folder) / name;
    if (program.is_absolute() && isProgram(program)) return program;
  }
  return {};
}

ProgramEnd runProgram(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw startRefusal(errno);
  const pid_t parent = ::getpid();
  const pid_t process = ::fork();
  const int cause = errno;
  if (process == 0) becomeProgram(parent, ends[1], arguments.data());
  ::close(ends[1]);
  if (process < 0) {
    ::close(ends[0]);
    throw startRefusal(cause);
  }
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);

  // The end of the pipe is no sure sign: a server that the program started may keep it open.
  constexpr int kLookEveryMs = 10;
  ProgramEnd end;
  int status = 0;
  for (pollfd output{.fd = ends[0], .events = POLLIN}; ::waitpid(process, &status, WNOHANG) == 0;) {
    if (stopWanted) ::kill(-process, SIGKILL);
    ::poll(&output, 1, kLookEveryMs);
    if (!readLastWords(ends[0], end.lastWords)) output.fd = -1;
  }
  readLastWords(ends[0], end.lastWords);
  ::close(ends[0]);
  if (end.lastWords.ends_with(' ')) end.lastWords.pop_back();
  if (!WIFEXITED(status)) {
    end.failure = std::string("crashed (") + ::strsignal(WTERMSIG(status)) + ")";
  } else if (WEXITSTATUS(status) != 0) {
    end.failure = "ended with code " + std::to_string(WEXITSTATUS(status));
  }
  return end;
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path() / "vgcook-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) throw CookError("needs the folder " + name + ": " + std::strerror(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code error;
  std::filesystem::remove_all(path_, error);
}

FileLock::FileLock(std::filesystem::path path) : path_(std::move(path)) {
  constexpr mode_t kForAll = 0666;  // The umask narrows it.
  std::error_code error;
  std::filesystem::create_directories(path_.parent_path(), error);
  file_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, kForAll);
  if (file_ >= 0) ::flock(file_, LOCK_EX);
}

FileLock::~FileLock() {
  if (file_ < 0) return;
  // One who comes later locks a new file, and may run beside those who waited. By then the work is done.
  ::unlink(path_.c_str());
  ::close(file_);
}

Child::Child(const std::function<void(const Send&)>& body) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw startRefusal(errno);
  // A build tool may have left this ignored, which would make exit statuses vanish.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = ::getpid();
  process_ = ::fork();
  const int cause = errno;
  if (process_ <= 0) ::close(ends[0]);
  if (process_ == 0) runChild(parent, ends[1], body);
  ::close(ends[1]);
  if (process_ < 0) throw startRefusal(cause);
  pipe_ = ends[0];
  ::fcntl(pipe_, F_SETFL, O_NONBLOCK);
}

Child::~Child() {
  if (process_ > 0) {
    constexpr int kPatienceMs = 5000;  // For a write that has begun.
    ::kill(process_, SIGTERM);
    pollfd hangUp{.fd = pipe_};
    ::poll(&hangUp, 1, kPatienceMs);
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
  }
  ::close(pipe_);
}

bool Child::receive(std::string& bytes) const {
  std::array<char, 16384> block;
  for (;;) {
    const ssize_t got = ::read(pipe_, block.data(), block.size());
    if (got <= 0) return got < 0 && (errno == EAGAIN || errno == EINTR);
    bytes.append(block.data(), got);
  }
}

std::string Child::wait() {
  int status = 0;
  ::waitpid(process_, &status, 0);
  process_ = -1;
  if (WIFEXITED(status)) {
    return WEXITSTATUS(status) == 0 ? "" : "its process ended early, with code " + std::to_string(WEXITSTATUS(status));
  }
  if (WTERMSIG(status) == SIGKILL) return "its process was killed, perhaps for lack of memory";
  return std::string("its process crashed (") + ::strsignal(WTERMSIG(status)) + ")";
}

uint64_t Child::memoryBytes() const {
  uint64_t mapped = 0;
  uint64_t resident = 0;
  uint64_t shared = 0;
  std::ifstream("/proc/" + std::to_string(process_) + "/statm") >> mapped >> resident >> shared;
  return (resident - std::min(shared, resident)) * ::sysconf(_SC_PAGESIZE);
}

void Child::waitForAny(std::span<const Child* const> children, int milliseconds) {
  std::vector<pollfd> pipes;
  for (const Child* child : children) pipes.push_back({.fd = child->pipe_, .events = POLLIN});
  ::poll(pipes.data(), pipes.size(), milliseconds);
}

}  // namespace vgeo
