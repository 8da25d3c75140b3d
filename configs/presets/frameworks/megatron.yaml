# Megatron-Core with Transformer Engine, as NeMo and Megatron Bridge run it.
# "fitted" is by ./dev fit-training, to the runs in tests/validation/training.jsonl.
elementwise_traffic: 1.44  # fitted
cast_traffic: 1.29  # fitted
overlap_slowdown: 0.22  # fitted
host_time: 20 us  # guessed: no run is bound by it
routing_time: 1090 us  # fitted
step_overhead: 20 ms  # guessed
# Published: what its performance recipes turn on.
fused_loss: true
ring_attention: true
expert_dispatch: deepep
overlap: {tensor: true}
