# Published: The Llama 3 Herd of Models (arXiv:2407.21783), table 3, and the released tokenizer.
layers: 126
hidden: 16384
heads: 128
kv_heads: 8
ffn: 53248
gated: true
vocabulary: 128256
