#include "gpu/runtime/cuda/toolkit.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace hloscope::gpu {
namespace {

namespace fs = std::filesystem;

bool present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<fs::path> children(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> paths;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
    paths.push_back(at->path());
  std::ranges::sort(paths);
  return paths;
}

// The folder above the first bin/ on PATH that holds the program.
std::optional<fs::path> prefixOf(std::string_view program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (folder.starts_with('/') && present(fs::path(folder) / program))
      return fs::path(folder) / "..";
  return std::nullopt;
}

// Each of NVIDIA's wheels is laid out like a small toolkit.
void addWheels(const fs::path& pythonPrefix, std::vector<fs::path>& roots) {
  for (const fs::path& python : children(pythonPrefix / "lib")) {
    if (!python.filename().string().starts_with("python")) continue;
    for (const char* packages : {"site-packages", "dist-packages"})
      for (const fs::path& wheel : children(python / packages / "nvidia")) roots.push_back(wheel);
  }
}

std::vector<fs::path> toolkitRoots() {
  std::vector<fs::path> roots;
  const auto addVariable = [&](const char* name) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0')
      roots.emplace_back(value);
  };
  addVariable("CUDA_HOME");
  addVariable("CUDA_PATH");
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"});
  if (const auto toolkit = prefixOf("ptxas")) roots.push_back(*toolkit);
  addVariable("CONDA_PREFIX");
  if (const auto python = prefixOf("python3")) addWheels(*python, roots);
  addWheels("/usr/local", roots);
  if (const char* home = std::getenv("HOME")) addWheels(fs::path(home) / ".local", roots);
  return roots;
}

}  // namespace

std::optional<fs::path> findToolkitFile(std::string_view name) {
  for (const fs::path& root : toolkitRoots())
    for (const char* folder : {"bin", "lib64", "lib", "nvvm/libdevice"})
      if (fs::path path = root / folder / name; present(path)) return path;
  return std::nullopt;
}

}  // namespace hloscope::gpu
