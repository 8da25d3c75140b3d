#include "configs/readers/gpu_reader.hpp"

#include <cmath>
#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

/// The user's figures, over the preset that they are `like`, or else over the cluster's.
std::optional<Field> compute_field(const Section& owner, const Cluster& cluster) {
  const auto own = owner.find("gpu");
  if (own && own->is_scalar()) return Field{"gpu", compute_preset(*own), own->where()};
  const YamlEntry* like = own ? own->tree()->find("like") : nullptr;
  if (like == nullptr && cluster.gpu_model.empty()) return std::nullopt;
  const YamlTree base = compute_preset(like ? Field{"gpu", like->value, like->value_location()}
                                            : Field{"gpu", scalar_tree(cluster.gpu_model, {}), {}});
  if (!own) return Field{"gpu", base, owner.where()};
  return Field{"gpu", overlaid(base, own->tree()), own->where()};
}

GpuCompute read_gpu_figures(const Field& field, DataType type) {
  const Section gpu{field, keys::compute};
  const Section tflops{gpu.need("tflops", "{bf16: 989}"), keys::tflops};
  const auto peak = [&](int width) {
    const std::string_view key = width == 2 ? "bf16" : "fp32";
    if (width == 1 && !tflops.has("fp8")) {
      gpu.refuse("this GPU does not compute in fp8", "use bf16, or set gpu.tflops.fp8");
    }
    return 1e12 * read_real(tflops.need(width == 1 ? "fp8" : key, "989"), 1e-3, 1e9);
  };
  const auto share = [&](std::string_view key) { return read_real(gpu.need(key, "0.7"), 0.01, 1); };
  // Under a power limit the clock falls, by a power of the watts.
  double clock = 1;
  if (const auto limit = gpu.find("power_limit")) {
    const double of_rated = read_power(*limit).count / read_power(gpu.need("power", "700 W")).count;
    if (!(of_rated >= 0.1))
      limit->must_be("a tenth of the GPU's 'power' or more", "for example 500 W");
    clock = std::pow(std::min(of_rated, 1.0), share("power_exponent"));
  }
  const auto of_products = [&](std::string_view key) {
    return read_real(gpu.need(key, "0.7"), 0.01, 2);
  };
  return {.peak_flops_per_s = peak(width_of(type)),
          .attention_flops_per_s = peak(std::max(width_of(type), 2)),
          .multiprocessors = read_count(gpu.need("multiprocessors", "132"), 1 << 20),
          .memory = read_size(gpu.need("memory", "80 GiB")),
          .context = read_size(gpu.need("context", "1.5 GiB")),
          .communicator = read_size(gpu.need("communicator", "0.5 GiB")),
          .memory_bandwidth = read_bandwidth(gpu.need("memory_bandwidth", "3350 GB/s")),
          .matrix_efficiency = share("matrix_efficiency") * clock,
          .attention_efficiency = of_products("attention_efficiency"),
          .portable_attention_efficiency = of_products("portable_attention_efficiency"),
          .weights_efficiency = width_of(type) == 1 ? of_products("fp8_efficiency") : 1,
          .memory_efficiency = share("memory_efficiency"),
          .variation = read_real(gpu.need("variation", "0.01"), 0, 1),
          .launch = read_time(gpu.need("launch", "5 us"))};
}

}  // namespace

std::optional<GpuCompute> read_gpu_compute(const Section& owner, const Cluster& cluster,
                                           DataType type) {
  const auto field = compute_field(owner, cluster);
  return field ? std::optional{read_gpu_figures(*field, type)} : std::nullopt;
}

}  // namespace collsim
