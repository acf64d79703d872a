#include "gpu/runner/client.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <csignal>
#include <filesystem>

namespace hloscope::gpu {
namespace {

std::string quoteForShell(const std::string& word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string localRunner() {
  std::error_code ignored;
  const auto self = std::filesystem::read_symlink("/proc/self/exe", ignored);
  return "exec " + quoteForShell(self.parent_path() / "hloscope-runner");
}

// Sends and receives at once, since the other side may answer before it has read everything.
std::string converse(int socket, std::string_view input) {
  std::string output;
  std::array<char, 1 << 16> chunk{};
  if (input.empty()) shutdown(socket, SHUT_WR);
  while (true) {
    pollfd wanted{socket, static_cast<short>(POLLIN | (input.empty() ? 0 : POLLOUT)), 0};
    if (poll(&wanted, 1, -1) < 0 && errno != EINTR) return output;
    if ((wanted.revents & POLLOUT) != 0) {
      const ssize_t sent = send(socket, input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent >= 0 || errno != EAGAIN) input.remove_prefix(sent < 0 ? input.size() : sent);
      if (input.empty()) shutdown(socket, SHUT_WR);
    }
    if ((wanted.revents & ~POLLOUT) != 0) {
      const ssize_t count = read(socket, chunk.data(), chunk.size());
      if (count <= 0) return output;
      output.append(chunk.data(), count);
    }
  }
}

}  // namespace

Result<RunnerReply> askRunner(const std::string& command, std::string_view flags,
                              std::string_view input) {
  const std::string line = fmt::format("{} {}", command.empty() ? localRunner() : command, flags);
  const std::string name = command.empty() ? "hloscope-runner" : "the runner `" + command + "`";
  // A socket, because writing to a pipe that the runner has closed would raise SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return fail("cannot start {}: {}", name, std::generic_category().message(errno));
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // a cancelled run must not keep the GPU busy
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(127);
  }
  const int cause = errno;
  close(ends[1]);
  const std::string output = child > 0 ? converse(ends[0], input) : "";
  close(ends[0]);
  if (child < 0) return fail("cannot start {}: {}", name, std::generic_category().message(cause));

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) return fail("{} was killed by signal {}", name, WTERMSIG(status));
  if (output.empty())
    return fail("{} ended with status {} and no reply", name, WEXITSTATUS(status));
  return decodeReply(output);
}

}  // namespace hloscope::gpu
