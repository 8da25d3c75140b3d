# Published: Brown et al. 2020 (arXiv:2005.14165), table 2.1, with GPT-2's tokens and tied embeddings.
layers: 96
hidden: 12288
heads: 96
ffn: 49152
vocabulary: 50257
tied_embeddings: true
