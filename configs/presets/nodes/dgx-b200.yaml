# NVIDIA DGX B200: eight GPUs on NVSwitch, each with a compute NIC.
node: {gpu: b200, gpus: 8}
