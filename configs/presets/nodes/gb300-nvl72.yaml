# A compute tray of an NVIDIA GB300 NVL72 rack: 18 trays of four GPUs share one NVLink domain, and
# each GPU has a compute NIC.
node: {gpu: gb300, gpus: 4}
nodes_per_nvlink_domain: 18
