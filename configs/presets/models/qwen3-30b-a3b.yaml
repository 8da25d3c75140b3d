# Published: Qwen3 Technical Report (arXiv:2505.09388), and the released configuration.
layers: 48
hidden: 2048
heads: 32
kv_heads: 4
head_size: 128
ffn: 6144
gated: true
vocabulary: 151936
experts: 128
experts_per_token: 8
expert_ffn: 768
