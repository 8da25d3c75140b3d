// Runs a collective on SimGrid, with every rank on one switch, and prints its time as JSON.
//
//   simgrid_bench ring_all_reduce|naive_all_to_all BYTES LATENCY_S BYTES_PER_S...
//
// There is one bandwidth for each rank's link. The model is CM02, plain max-min sharing, without
// the cross-traffic and the window of TCP: the same as `library: ideal`.

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <simgrid/s4u.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

namespace s4u = simgrid::s4u;

using Hosts = std::vector<s4u::Host*>;

Hosts hosts_on_one_switch(double latency, std::span<const std::string> bandwidths) {
  s4u::NetZone* zone = s4u::create_star_zone("switch");
  Hosts hosts;
  for (const std::string& bandwidth : bandwidths) {
    const std::string name = std::to_string(hosts.size());
    hosts.push_back(zone->create_host(name, 1.0));
    const s4u::Link* link =
        zone->create_split_duplex_link(name, std::stod(bandwidth))->set_latency(latency)->seal();
    zone->add_route(hosts.back()->get_netpoint(), nullptr, nullptr, nullptr,
                    {{link, s4u::LinkInRoute::Direction::UP}}, /*symmetrical=*/true);
  }
  zone->seal();
  return hosts;
}

s4u::Mailbox* mailbox_of(const s4u::Host* host) { return s4u::Mailbox::by_name(host->get_name()); }

// SimGrid searches one list of all detached sends whenever one ends, so these send none.

void start_ring_all_reduce(const Hosts& hosts, std::uint64_t piece) {
  const std::size_t ranks = hosts.size();
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    s4u::Mailbox* own = mailbox_of(hosts[rank]);
    s4u::Mailbox* next = mailbox_of(hosts[(rank + 1) % ranks]);
    s4u::Actor::create("rank", hosts[rank], [=] {
      for (std::size_t step = 0; step < 2 * (ranks - 1); ++step) {
        const s4u::CommPtr send = next->put_async(own, piece);
        own->get<s4u::Mailbox>();
        send->wait();
      }
    });
  }
}

void start_naive_all_to_all(const Hosts& hosts, std::uint64_t piece) {
  for (s4u::Host* host : hosts) {
    s4u::Actor::create("rank", host, [&hosts, host, piece] {
      s4u::Mailbox* own = mailbox_of(host);
      s4u::Host* sender = nullptr;
      std::vector<s4u::CommPtr> messages;
      for (const s4u::Host* peer : hosts) {
        if (peer == host) continue;
        messages.push_back(mailbox_of(peer)->put_async(host, piece));
        messages.push_back(own->get_async(&sender));
      }
      s4u::Comm::wait_all(messages);
    });
  }
}

double simulate(std::span<const std::string> arguments) {
  if (arguments.size() < 5) {
    throw std::invalid_argument{"give a collective, bytes, a latency and two or more bandwidths"};
  }
  const s4u::Engine engine{"simgrid_bench"};
  s4u::Engine::set_config("network/model:CM02");
  s4u::Engine::set_config("network/crosstraffic:0");
  s4u::Engine::set_config("network/TCP-gamma:0");

  const Hosts hosts = hosts_on_one_switch(std::stod(arguments[2]), arguments.subspan(3));
  const std::uint64_t piece = std::stoull(arguments[1]) / hosts.size();
  if (arguments[0] == "ring_all_reduce") {
    start_ring_all_reduce(hosts, piece);
  } else if (arguments[0] == "naive_all_to_all") {
    start_naive_all_to_all(hosts, piece);
  } else {
    throw std::invalid_argument{"unknown collective " + arguments[0]};
  }
  engine.run();
  return s4u::Engine::get_clock();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    fmt::print("{{\"time_s\": {}}}\n", simulate(std::vector<std::string>(argv + 1, argv + argc)));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "simgrid_bench: {}\n", error.what());
    return 2;
  }
}
