# A compute tray of an NVIDIA GB200 NVL72 rack. Published: 18 trays of four GPUs share one NVLink
# domain (NVIDIA's tuning guide). Guessed: one compute NIC a GPU.
node: {gpu: gb200, gpus: 4}
nodes_per_nvlink_domain: 18
