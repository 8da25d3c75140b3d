# Eager PyTorch with FSDP, as torchtitan, Composer and NeMo AutoModel run it.
elementwise_traffic: 1.69  # fitted
cast_traffic: 1.07  # fitted
weight_traffic: 0.631  # fitted
overlap_slowdown: 0.467  # fitted
host_time: 20 us  # guessed: as Megatron's
call_time: 383 us  # fitted
routing_time: 310 us  # fitted
step_overhead: 21.9 ms  # fitted
loss_bytes: 11.1  # fitted
fragmentation: 0.105  # fitted
# Published: torchtitan's defaults (arXiv:2410.06511).
flash_attention: true
gradient_dtype: fp32
portable_attention: true
recomputes_products: true
ring_attention: true
overlap: {pipeline: true}
# Published: PyTorch's source.
splits_sends: false
keeps_gathered_inputs: true
fsdp2: true
