#include "core/analysis/device.h"

namespace hloscope {

const Device& h100() {
  // The SXM5 card at its boost clock, from NVIDIA's data sheet.
  static const Device device{
      .name = "NVIDIA H100",
      .computeCapability = 90,
      .cores = 132,
      .threadsPerCore = 2048,
      .bytesPerSecond = 3.35e12,
      .flopsPerSecond = 67e12,
      .matrixFlopsPerSecond = 989e12,
      .launchUs = 1,
  };
  return device;
}

Result<Device> findDevice(std::string_view name) {
  if (name == "h100") return h100();
  return fail("unknown device '{}'; the only device is h100", name);
}

}  // namespace hloscope
