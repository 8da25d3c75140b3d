# The same chip as H100, with more memory.
like: h100
copy_bandwidth: 2400 GB/s  # guessed: half of the memory's rate
