# Made-up configurations, and the parameters that transformers 5.17 builds from them:
# AutoModelForCausalLM.from_config(AutoConfig.for_model(**config)), on the meta device.
- parameters: 709937152
  config: {model_type: llama, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000}
- parameters: 659605504
  config: {model_type: mistral, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000}
- parameters: 3302213632
  config: {model_type: mixtral, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000, num_local_experts: 8, num_experts_per_tok: 2}
- parameters: 584326400
  config: {model_type: phi, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000}
- parameters: 644376576
  config: {model_type: cohere, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000}
- parameters: 694732800
  config: {model_type: gemma, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4}
- parameters: 621936640
  config: {model_type: glm4, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000}
- parameters: 3352594432
  config: {model_type: olmoe, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000, num_experts: 8, num_experts_per_tok: 2}
- parameters: 1065590784
  config: {model_type: gemma3_text, num_hidden_layers: 12, hidden_size: 2048,
    intermediate_size: 5120}
- parameters: 1643193536
  config: {model_type: gemma4_text, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4,
    hidden_size_per_layer_input: 0, enable_moe_block: true, num_experts: 16, top_k_experts: 2,
    moe_intermediate_size: 768}
- parameters: 885571584
  config: {model_type: qwen2_moe, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4, num_experts: 16,
    shared_expert_intermediate_size: 1000, decoder_sparse_step: 2, mlp_only_layers: [3],
    num_experts_per_tok: 2, moe_intermediate_size: 768}
- parameters: 1462449664
  config: {model_type: qwen3_next, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4,
    num_experts: 16, shared_expert_intermediate_size: 512, full_attention_interval: 3,
    num_experts_per_tok: 2, moe_intermediate_size: 768}
- parameters: 900158656
  config: {model_type: qwen3_5_text, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4}
- parameters: 2559723520
  config: {model_type: llama4_text, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4,
    num_local_experts: 8, num_experts_per_tok: 1, interleave_moe_layer_step: 2}
- parameters: 1178227712
  config: {model_type: deepseek_v2, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 16,
    q_lora_rank: null, kv_lora_rank: 256, qk_nope_head_dim: 96, qk_rope_head_dim: 32,
    v_head_dim: 160, n_routed_experts: 16, n_shared_experts: 1, num_experts_per_tok: 2,
    moe_intermediate_size: 768, first_k_dense_replace: 1}
- parameters: 1068070912
  config: {model_type: deepseek_v3, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 16,
    q_lora_rank: 768, kv_lora_rank: 256, qk_nope_head_dim: 96, qk_rope_head_dim: 32,
    v_head_dim: 160, n_routed_experts: 16, n_shared_experts: 1, num_experts_per_tok: 2,
    moe_intermediate_size: 768}
- parameters: 1079475712
  config: {model_type: glm_moe_dsa, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 16,
    q_lora_rank: 768, kv_lora_rank: 256, qk_nope_head_dim: 96, qk_rope_head_dim: 32,
    v_head_dim: 160, n_routed_experts: 16, n_shared_experts: 1, num_experts_per_tok: 2,
    moe_intermediate_size: 768, index_n_heads: 16, index_head_dim: 64, index_topk: 512}
- parameters: 1171146752
  config: {model_type: glm4_moe, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4, n_routed_experts: 16,
    n_shared_experts: 1, num_experts_per_tok: 2, moe_intermediate_size: 768}
- parameters: 782944320
  config: {model_type: ernie4_5_moe, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4,
    moe_num_experts: 16, moe_k: 2, moe_intermediate_size: 768, moe_layer_interval: 2,
    moe_layer_start_index: 2, moe_layer_end_index: 9}
- parameters: 2069088256
  config: {model_type: dbrx, d_model: 2048, n_heads: 16, n_layers: 12, vocab_size: 32000,
    attn_config: {kv_n_heads: 4, rope_theta: 10000.0}, ffn_config: {ffn_hidden_size: 3072,
    moe_num_experts: 8, moe_top_k: 2}}
- parameters: 3215356192
  config: {model_type: gpt_oss, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4, num_local_experts: 8,
    num_experts_per_tok: 2}
- parameters: 1174292624
  config: {model_type: mimo_v2_flash, num_hidden_layers: 12, hidden_size: 2048,
    num_attention_heads: 16, intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4,
    head_dim: 192, v_head_dim: 128, n_routed_experts: 16, num_experts_per_tok: 2,
    moe_intermediate_size: 768}
- parameters: 508661760
  config: {model_type: nemotron, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4}
- parameters: 360241728
  config: {model_type: nemotron_h, hidden_size: 2048, num_attention_heads: 16,
    intermediate_size: 5120, vocab_size: 32000, num_key_value_heads: 4,
    hybrid_override_pattern: M-M*EME, mamba_num_heads: 64, n_routed_experts: 16,
    moe_shared_expert_intermediate_size: 1024, num_experts_per_tok: 2, moe_intermediate_size: 768}
- parameters: 670101504
  config: {model_type: gpt2, n_layer: 12, n_embd: 2048, n_head: 16, vocab_size: 32000,
    n_positions: 128}
- parameters: 575683584
  config: {model_type: gpt_bigcode, n_layer: 12, n_embd: 2048, n_head: 16, vocab_size: 32000,
    n_positions: 128}
- parameters: 575197184
  config: {model_type: falcon, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    vocab_size: 32000}
- parameters: 594120704
  config: {model_type: falcon, num_hidden_layers: 12, hidden_size: 2048, num_attention_heads: 16,
    vocab_size: 32000, new_decoder_architecture: true, num_kv_heads: 4}
- parameters: 669566976
  config: {model_type: mpt, d_model: 2048, n_heads: 16, n_layers: 12, vocab_size: 32000}
