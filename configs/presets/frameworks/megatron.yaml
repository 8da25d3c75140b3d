# Megatron-Core with Transformer Engine, as NeMo and Megatron Bridge run it.
# "fitted" is by ./dev fit-training, to the runs in tests/validation/training.jsonl.
elementwise_traffic: 0.838  # fitted
cast_traffic: 1.15  # fitted
weight_traffic: 0.456  # fitted
overlap_slowdown: 0.191  # fitted
host_time: 20 us  # guessed: no run is bound by it
call_time: 100 us  # guessed: the same
routing_time: 1200 us  # fitted
step_overhead: 20 ms  # guessed
loss_bytes: 4  # guessed: the logits and their gradients, in 16 bits
fragmentation: 0.246  # fitted
# Published: its defaults.
flash_attention: true
gradient_dtype: fp32
splits_sends: false
# Published: what its performance recipes turn on.
fused_loss: true
ring_attention: true
expert_dispatch: deepep
overlap: {tensor: true, pipeline: true}
