# NVIDIA DGX H100: eight GPUs on NVSwitch, each with a compute NIC.
node: {gpu: h100, gpus: 8}
