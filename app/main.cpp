#include <cstdio>
#include <new>

#include "app/command_line.h"
#include "app/commands/commands.h"

int main(int argc, char** argv) {
  try {
    return hloscope::runCommandLine(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("hloscope: error: out of memory\n", stderr);
    return hloscope::kExitBadInput;
  }
}
