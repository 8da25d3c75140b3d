# NVIDIA H200 SXM, which has H100's processor. Guessed: it has H100's efficiencies too.
like: h100
# Published (data sheet).
memory: 141 GiB
memory_bandwidth: 4800 GB/s
