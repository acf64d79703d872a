#pragma once

#include <string>

namespace hloscope {

struct DoctorArguments {
  std::string runner;
  bool json = false;
};
int doctorCommand(const DoctorArguments& arguments);

}  // namespace hloscope
