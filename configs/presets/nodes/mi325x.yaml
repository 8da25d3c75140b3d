# An AMD Instinct MI325X platform: eight GPUs in a full mesh, each with a compute NIC.
node: {gpu: mi325x, gpus: 8}
