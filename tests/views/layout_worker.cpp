#include <iostream>
#include <sstream>
#include <string>
#include <thread>

#include "views/graph/graphviz.h"

// The real worker, or with an argument one that goes wrong in that way.
int main(int argc, char** argv) {
  const std::string fault = argc > 1 ? argv[1] : "";
  for (std::string line; std::getline(std::cin, line);) {
    if (fault == "dies") return 3;
    if (fault == "babbles") std::cout << "nonsense\n" << std::flush;
    if (fault == "hangs") std::this_thread::sleep_for(std::chrono::minutes(10));
    std::istringstream request(line);
    if (!hloscope::views::serveLayouts(request, std::cout)) return 1;
  }
  return 0;
}
