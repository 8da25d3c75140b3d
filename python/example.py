"""How thin can the spine be before Llama 3 70B trains slower? Writes spine.png."""

import matplotlib.pyplot as plt
import pandas as pd

import collsim

study = {
    "cluster": {
        "nodes": 32,
        "node": "dgx-h100",
        "network": {"type": "leaf_spine", "nodes_per_leaf": 4, "bandwidth": "400 Gb/s"},
        "routing": "adaptive",
    },
    "training": {
        "model": "llama3-70b",
        "sequence_length": 4096,
        "global_batch": 64,
        "parallelism": {"tensor": 8},
        "sequence_parallel": True,
        "flash_attention": True,
        "sharding": "fsdp",
    },
    "sweep": {"cluster.network.oversubscription": [1, 2, 4, 8, 16]},
}

points = pd.json_normalize(collsim.sweep(study)["points"]).set_index("set.cluster.network.oversubscription")
print(points[["tokens_per_s", "exposed_communication_s.data", "network_cost_usd"]])
points.plot(x="network_cost_usd", y="tokens_per_s", marker="o", ylabel="tokens a second", legend=False)
plt.savefig("spine.png")
