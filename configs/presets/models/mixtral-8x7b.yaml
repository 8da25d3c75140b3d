# Published: Jiang et al. 2024 (arXiv:2401.04088), table 1.
layers: 32
hidden: 4096
heads: 32
kv_heads: 8
ffn: 14336
gated: true
vocabulary: 32000
experts: 8
experts_per_token: 2
