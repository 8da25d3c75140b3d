topology: [FullyConnected, Ring, Switch]
npus_count: [4, 3, 2]
bandwidth: [200, 0.5, 50]
latency: [936.25, 1, 2]
