#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace hloscope::gpu {

inline constexpr std::string_view kHowToGetToolkit =
    "Install the CUDA toolkit (NVIDIA's installer, conda-forge's cuda-toolkit, or the pip wheels "
    "that jax[cuda] brings) and, if it is still not found, set CUDA_HOME";

// Finds a file of the CUDA toolkit by name, such as "libdevice.10.bc", "ptxas" or
// "libcublas.so.12": under CUDA_HOME, the toolkit's usual prefix, an active conda environment,
// and the nvidia/ folder of the first Python on PATH.
std::optional<std::filesystem::path> findToolkitFile(std::string_view name);

}  // namespace hloscope::gpu
