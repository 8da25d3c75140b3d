# Eager PyTorch with FSDP, as torchtitan, Composer and NeMo AutoModel run it.
elementwise_traffic: 1.97  # fitted
cast_traffic: 0.977  # fitted
overlap_slowdown: 0.349  # fitted
host_time: 20 us  # guessed: as Megatron's
routing_time: 420 us  # fitted
step_overhead: 20.6 ms  # fitted
# Published: torchtitan's defaults (arXiv:2410.06511).
portable_attention: true
recomputes_products: true
ring_attention: true
