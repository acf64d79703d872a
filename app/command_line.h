#pragma once

namespace hloscope {

// Reads the arguments, runs the command that they name, and returns its exit status.
int runCommandLine(int argc, char** argv);

}  // namespace hloscope
