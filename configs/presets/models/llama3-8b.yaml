# Published: The Llama 3 Herd of Models (arXiv:2407.21783), table 3, and the released tokenizer.
layers: 32
hidden: 4096
heads: 32
kv_heads: 8
ffn: 14336
gated: true
vocabulary: 128256
