# Published: Qwen3 Technical Report (arXiv:2505.09388), and the released configuration.
layers: 64
hidden: 5120
heads: 64
kv_heads: 8
head_size: 128
ffn: 25600
gated: true
vocabulary: 151936
