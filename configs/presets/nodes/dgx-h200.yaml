# NVIDIA DGX H200: eight GPUs on NVSwitch, each with a compute NIC.
node: {gpu: h200, gpus: 8}
