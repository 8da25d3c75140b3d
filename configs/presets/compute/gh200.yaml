# NVIDIA GH200 with HBM3, which has H100's processor. Guessed: it has H100's efficiencies too.
like: h100
# Published (data sheet).
memory: 96 GiB
memory_bandwidth: 4000 GB/s
