# NVIDIA DGX A100: eight GPUs on NVSwitch, each with a compute NIC.
node: {gpu: a100, gpus: 8}
