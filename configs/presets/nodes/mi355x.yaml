# An AMD Instinct MI355X platform: eight GPUs in a full mesh, each with a compute NIC.
node: {gpu: mi355x, gpus: 8}
