#pragma once

#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "configs/document/document.hpp"
#include "configs/readers/parse_context.hpp"

namespace collsim {

/// Builds each cluster once for the documents that share it, on any thread. Past a few hundred
/// megabytes it lets the oldest go, so ask for equal clusters one after another.
class ClusterCache {
 public:
  /// Equal for documents with the same cluster.
  static std::string label(const Document& document);

  /// As `read_cluster`; only the reading that builds the cluster hears its warnings.
  std::shared_ptr<const Cluster> cluster_of(const Document& document, ParseContext& context);

 private:
  void make_room(const std::string& label, std::size_t cables);

  std::mutex guard_;
  std::map<std::string, std::shared_future<std::shared_ptr<const Cluster>>> clusters_;
  std::deque<std::pair<std::string, std::size_t>> built_;  // with their cables, oldest first
  std::size_t cables_ = 0;
};

}  // namespace collsim
