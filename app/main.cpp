#include <cstdio>
#include <new>
#include <string_view>

#include "app/command_line.h"
#include "app/commands/commands.h"
#include "gpu/runtime/host/threads.h"

int main(int argc, char** argv) {
  try {
    if (argc > 1 && std::string_view(argv[1]) == "run") hloscope::gpu::restartWithShortSpins(argv);
    return hloscope::runCommandLine(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("hloscope: error: out of memory\n", stderr);
    return hloscope::kExitBadInput;
  }
}
