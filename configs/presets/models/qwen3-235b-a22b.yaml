# Published: Qwen3 Technical Report (arXiv:2505.09388), and the released configuration.
layers: 94
hidden: 4096
heads: 64
kv_heads: 4
head_size: 128
ffn: 12288
gated: true
vocabulary: 151936
experts: 128
experts_per_token: 8
expert_ffn: 1536
