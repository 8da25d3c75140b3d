# NVIDIA A100 SXM 80 GB.
# Published (data sheet): dense tensor cores, where fp32 is TF32; the processors; the memory.
tflops: {fp32: 156, bf16: 312}
multiprocessors: 108
memory: 80 GiB
memory_bandwidth: 2039 GB/s
power: 400 W
# "fitted" is by ./dev fit-training, to the runs in tests/validation/training.jsonl.
matrix_efficiency: 0.785  # fitted
memory_efficiency: 0.644  # fitted
variation: 0.0129  # fitted
power_exponent: 0.258  # fitted
portable_attention_efficiency: 0.8  # guessed: FlashAttention-2 (arXiv:2307.08691) reaches 200 TFLOP/s
attention_efficiency: 0.8  # guessed: the same kernel
fp8_efficiency: 0.9  # guessed: it matters only with a tflops.fp8 of the user's
context: 1.5 GiB  # guessed: an 80 GiB card shows 79.1 to PyTorch, and kernels are loaded into that
communicator: 0.5 GiB  # guessed: NCCL's buffers for some tens of channels
launch: 5 us  # guessed: a kernel's start and its tail
