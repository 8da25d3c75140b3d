# NVIDIA DGX B300: eight GPUs on NVSwitch, each with a compute NIC.
node: {gpu: b300, gpus: 8}
