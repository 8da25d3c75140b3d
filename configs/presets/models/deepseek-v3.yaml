# Published: DeepSeek-V3 Technical Report (arXiv:2412.19437), section 4.2, and the released
# configuration. Without the module that predicts a second token.
layers: 61
hidden: 7168
heads: 128
head_size: 128
latent_attention: {query: 1536, key_value: 512, rope: 64}
ffn: 18432
gated: true
vocabulary: 129280
experts: 256
experts_per_token: 8
expert_ffn: 2048
shared_experts: 1
dense_layers: 3
nodes_per_token: 4
