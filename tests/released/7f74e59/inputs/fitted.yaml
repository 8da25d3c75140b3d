# The figures under 'library' were fitted by collsim calibrate.
cluster:
  nodes: 2
  node: {preset: dgx-h100, gpus: 2, nics: 2}
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 0.5 us}
library:
  name: nccl
  network:
    ll: {hop_latency: 8.769 us, channel_bandwidth: 5.628 GB/s}
    ll128: {hop_latency: 11.12 us}
    simple: {hop_latency: 42.81 us}
    proxy_per_channel: 0.3134 us
    sharp_latency: 35.33 us
    efficiency: 1
    send_recv: {channel_bandwidth: 25.75 GB/s}
  gpu:
    sharp: {chunk_overhead: 12.9 us, channel_bandwidth: 16.61 GB/s}
    tree: {two_nodes: 9.815 GB/s, more_nodes: 7.817 GB/s}
    nvls: {two_nodes: 218 GB/s, more_nodes: 156.3 GB/s}
