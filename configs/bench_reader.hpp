#pragma once

#include "configs/document/document.hpp"
#include "configs/logs/nccl_log.hpp"
#include "configs/readers/parse_context.hpp"
#include "configs/values/field.hpp"
#include "sim/studies/bench/bench.hpp"

namespace collsim {

/// A bench, and the document that gives its scenario.
struct BenchSource {
  Document document;
  Bench bench;
};

/// The scenario, without cases. Where it does not say, it is an all-reduce of 32 MiB, as in
/// nccl-tests.
BenchSource read_bench(const Document& document, ParseContext& context);

/// Sets a key under `library`, unless that is the ideal one.
void set_library_key(BenchSource& source, const std::string& key, const YamlTree& value,
                     const InputLimits& limits);

/// The logged run on the hardware of `own`: the log decides the nodes, the GPUs in each, the
/// collective and the rows.
BenchSource bench_of_log(const LoggedRun& run, const BenchSource& own, ParseContext& context);

}  // namespace collsim
