#include "gpu/codegen/host_cpu.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace hloscope::gpu {

int hostVectorBytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx2")) return 32;
#endif
  return 16;
}

std::optional<VectorFunction> findVectorFunction(const std::string& name, int elementBytes,
                                                 size_t operands) {
  static void* const library = dlopen("libmvec.so.1", RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) return std::nullopt;
  // The x86-64 vector ABI names a variant by instruction set, lanes and a 'v' for each operand.
  const int bytes = hostVectorBytes();
  const char instructionSet = bytes == 64 ? 'e' : bytes == 32 ? 'd' : 'b';
  const int lanes = bytes / elementBytes;
  std::string symbol =
      fmt::format("_ZGV{}N{}{}_{}", instructionSet, lanes, std::string(operands, 'v'), name);
  if (dlsym(library, symbol.c_str()) == nullptr) return std::nullopt;
  return VectorFunction{std::move(symbol), lanes};
}

}  // namespace hloscope::gpu
