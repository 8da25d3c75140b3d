# Published: The Llama 3 Herd of Models (arXiv:2407.21783), table 3, and the released tokenizer.
layers: 80
hidden: 8192
heads: 64
kv_heads: 8
ffn: 28672
gated: true
vocabulary: 128256
