#pragma once

#include "configs/document/workload_files.hpp"
#include "kernels/element.hpp"

namespace collsim {

struct FileTensor {
  std::optional<DataType> type;  // none for NumPy's raw bytes, as which it saves bf16 and fp8
  int width = 0;
  std::vector<std::int64_t> shape;
  std::string bytes;  // row by row, and little-endian
};

/// From NumPy's .npy, or from safetensors. `name` picks one of the latter's several.
FileTensor read_tensor_file(const EmbeddedFile& file, std::string_view name);

}  // namespace collsim
