# Published: Qwen3 Technical Report (arXiv:2505.09388), and the released configuration.
layers: 36
hidden: 4096
heads: 32
kv_heads: 8
head_size: 128
ffn: 12288
gated: true
vocabulary: 151936
