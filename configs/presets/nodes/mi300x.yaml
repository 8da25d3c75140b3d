# An AMD Instinct MI300X platform: eight GPUs in a full mesh, each with a compute NIC.
node: {gpu: mi300x, gpus: 8}
