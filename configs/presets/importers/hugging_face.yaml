# How a Hugging Face config.json becomes `training.model`. docs/architecture.md describes the form.
# Published: the defaults and the rules are those of transformers 5.17, unless a family says otherwise.

hint:
  give the config.json of a decoder that docs/importing-jobs.md lists, or write the keys under 'model'

# What all families share. A family's traits are laid over these four sections, in their order.
defaults:
  model_type: "'(none)'"
  layers: num_hidden_layers else n_layer else n_layers else num_layers
  hidden: hidden_size else n_embd else n_embed else d_model
  heads: num_attention_heads else n_head else n_heads
  vocabulary: vocab_size
  ffn: intermediate_size
  tie_word_embeddings: false
model:
  layers: layers
  hidden: hidden
  heads: heads
  kv_heads: num_key_value_heads
  head_size: head_dim
  ffn: ffn
  gated: true
  dropout: false
  vocabulary: vocabulary
  tied_embeddings: tie_word_embeddings
  pattern: {}
refused:
  this configuration has no 'num_hidden_layers': not layers
  this configuration has no 'hidden_size': not hidden
  this configuration has no 'num_attention_heads': not heads
  this configuration has no 'vocab_size': not vocabulary
  this configuration has no 'intermediate_size': not ffn
  this configuration's 'layer_types' has not one item for each layer:
    layer_types and len(layer_types) != layers
refused_layers:
  this family has no such kind in 'layer_types':
    layer_types[i] if not (layer_types[i] in ['full_attention', other_layer_type else 'full_attention'])

traits:
  - &tied
    defaults: {tie_word_embeddings: true}
  - &ungated
    defaults:
      ffn: intermediate_size else n_inner else ffn_dim else ffn_hidden_size else 4 * hidden
    model: {gated: false}

  # `slides` says whether layer i has the window, where `layer_types` does not.
  - &windows
    defaults:
      other_layer_type: "'sliding_attention'"
      slides: true
      windowed: layer_types[i] != 'full_attention' if layer_types else slides
    model:
      pattern:
        window: sliding_window if sliding_window and windowed
  - &mostly_windows
    defaults:
      sliding_window: 4096
      slides: (i + 1) % (sliding_window_pattern else _sliding_window_pattern) != 0
  - &qwen_windows
    defaults:
      max_window_layers: 28
      slides: use_sliding_window and i + 1 > max_window_layers

  # `has_experts` says whether layer i has them, where `mlp_layer_types` does not.
  - &experts
    defaults:
      experts: n_routed_experts else num_local_experts else num_experts
      experts_a_token: num_experts_per_tok else experts_per_token
      has_experts: true
      routed: mlp_layer_types[i] == 'sparse' if mlp_layer_types else has_experts
    model:
      experts: experts
      experts_per_token: experts_a_token
      expert_ffn: moe_intermediate_size
      pattern:
        feed_forward: "'dense' if not routed"
    refused:
      this configuration has no 'num_experts': not experts
      this configuration has no 'num_experts_per_tok': not experts_a_token
  - &qwen_experts
    defaults:
      decoder_sparse_step: 1
      has_experts: (i + 1) % decoder_sparse_step == 0 and not (i in mlp_only_layers)
    model:
      shared_ffn: shared_expert_intermediate_size if shared_expert_intermediate_size
  - &deepseek_experts
    defaults:
      moe_layer_freq: 1
      has_experts:
        i + 1 > (first_k_dense_replace else 0) and (moe_layer_freq[i] else i % moe_layer_freq == 0)
    model:
      shared_experts: n_shared_experts
      nodes_per_token: topk_group if n_group > 1

  # Here `head_dim` and `qk_head_dim` only repeat other keys.
  - &latent
    model:
      head_size: qk_nope_head_dim else head_dim else qk_head_dim
      value_size: v_head_dim
      latent_attention: {query: q_lora_rank else 0, key_value: kv_lora_rank, rope: qk_rope_head_dim}
  - &indexer
    defaults:
      other_layer_type: "'deepseek_sparse_attention'"
    model:
      sparse_attention: {heads: index_n_heads, head_size: index_head_dim, keys: index_topk}
    refused:
      layers that share an indexer ('indexer_types') are not modelled:
        "'shared' in indexer_types or index_topk_freq > 1"
  - &delta_rule
    defaults:
      other_layer_type: "'linear_attention'"
      full_attention_interval: 4
      head_dim: 256
      attn_output_gate: true
      linear:
        layer_types[i] == 'linear_attention' if layer_types else (i + 1) % full_attention_interval != 0
    model:
      pattern:
        mixer: "'linear' if linear"
        heads: (linear_num_value_heads else 32) if linear
        head_size: (linear_value_head_dim else 128) if linear
        kv_heads: (linear_num_key_heads else 16) if linear
        state_size: (linear_key_head_dim else 128) if linear
        output_gate: attn_output_gate if not linear

# By `model_type`, which in a multimodal model is that of `text_config`.
families:
  llama: []
  granite: []
  granitemoe: [*experts]
  olmo: []
  olmo2: []
  olmo3: [*windows, *mostly_windows, defaults: {sliding_window_pattern: 4}]
  olmoe: [*experts]
  seed_oss: [defaults: {head_dim: 128}]
  smollm3: [*tied]
  stablelm: []
  internlm2: []  # from its own source

  mistral: [*windows, defaults: {sliding_window: 4096, num_key_value_heads: 8}]
  ministral: [*windows]
  ministral3: [*windows]
  mixtral: [*windows, *experts, defaults: {num_key_value_heads: 8}]

  phi: [*ungated]
  phi3: [*windows]
  phimoe: [*windows, *experts]

  cohere: [*tied]
  cohere2: [*tied, *windows, *mostly_windows, defaults: {_sliding_window_pattern: 4}]

  qwen2: &qwen2 [*windows, *qwen_windows]
  qwen2_vl: *qwen2
  qwen2_vl_text: *qwen2
  qwen2_5_vl: *qwen2
  qwen2_5_vl_text: *qwen2
  qwen3: &qwen3 [*windows, *qwen_windows, defaults: {head_dim: 128}]
  qwen3_vl_text: *qwen3
  qwen2_moe:
    - *windows
    - *experts
    - *qwen_experts
    - defaults:
        slides: use_sliding_window and i % 2 == 0 and i < (max_window_layers else 28)
  qwen3_moe: &qwen3_moe [*windows, *experts, *qwen_experts, defaults: {slides: use_sliding_window}]
  qwen3_vl_moe_text: *qwen3_moe
  qwen3_next: [*delta_rule, *experts, *qwen_experts]
  qwen3_5_text: [*delta_rule]
  qwen3_5_moe_text:
    [*delta_rule, *experts, *qwen_experts, defaults: {intermediate_size: moe_intermediate_size}]

  gemma: [*tied, defaults: {head_dim: 256}]
  gemma2: [*tied, *windows, *mostly_windows, defaults: {head_dim: 256, sliding_window_pattern: 2}]
  gemma3_text:
    - *tied
    - *windows
    - *mostly_windows
    - &gemma3
      defaults:
        vocab_size: 262208
        num_attention_heads: 8
        num_key_value_heads: 4
        head_dim: 256
        _sliding_window_pattern: 6
  # Its dense block runs beside the experts, and its layers without a window have wider heads.
  gemma4_text:
    - *tied
    - *windows
    - *mostly_windows
    - *gemma3
    - defaults:
        vocab_size: 262144
        sliding_window: 512
        hidden_size_per_layer_input: 256
        windowed: i + 1 < layers and (layer_types[i] != 'full_attention' if layer_types else slides)
        global_head_dim: per_layer_config['05']['head_dim'] else 512
        num_global_key_value_heads: per_layer_config['05']['num_key_value_heads']
      model:
        experts: num_experts if enable_moe_block
        experts_per_token: top_k_experts if enable_moe_block
        expert_ffn: moe_intermediate_size if enable_moe_block
        shared_ffn: ffn if enable_moe_block
        pattern:
          head_size: global_head_dim if not windowed
          kv_heads: num_global_key_value_heads if attention_k_eq_v and not windowed
      refused:
        embeddings for each layer ('hidden_size_per_layer_input') are not modelled:
          hidden_size_per_layer_input > 0

  # No key names its shared expert.
  llama4_text:
    - *windows
    - *experts
    - defaults:
        head_dim: 128
        other_layer_type: "'chunked_attention'"
        attention_chunk_size: 8192
        sliding_window: attention_chunk_size / 2  # the keys that a chunk's mean query sees
        slides:
          no_rope_layers[i] else (i + 1) % (no_rope_layer_interval else nope_layer_interval else 4) != 0
        has_experts: i in moe_layers else (i + 1) % (interleave_moe_layer_step else 1) == 0
        ffn: intermediate_size_mlp else 16384
        moe_intermediate_size: intermediate_size
      model: {shared_experts: 1}

  deepseek: [*experts, *deepseek_experts]  # from its own source
  deepseek_v2: [*latent, *experts, *deepseek_experts]
  deepseek_v3: &deepseek_v3 [*latent, *experts, *deepseek_experts, defaults: {first_k_dense_replace: 3}]
  kimi_k2: *deepseek_v3
  deepseek_v32: &deepseek_v32
    [*latent, *indexer, *experts, *deepseek_experts, defaults: {first_k_dense_replace: 3}]

  glm: &glm [defaults: {head_dim: 128, num_key_value_heads: 2}]
  glm4: *glm
  glm4_moe: [*experts, *deepseek_experts, defaults: {first_k_dense_replace: 1}]
  glm4_moe_lite: [*latent, *experts, *deepseek_experts, defaults: {first_k_dense_replace: 1}]
  glm_moe_dsa: *deepseek_v32
  chatglm:  # from its own source
    - defaults:
        vocabulary: padded_vocab_size else vocab_size
        ffn: ffn_hidden_size
        head_dim: kv_channels
        num_key_value_heads: multi_query_group_num if multi_query_attention

  ernie4_5: [*tied, defaults: {head_dim: 128}]
  ernie4_5_moe:
    - *tied
    - *experts
    - defaults:
        experts: moe_num_experts
        experts_a_token: moe_k
        has_experts:
          (i + 1) % (moe_layer_interval else 1) == 0 and i + 1 > (moe_layer_start_index else 1) and
          not (moe_layer_end_index + 1 > 0 and i > moe_layer_end_index)
      model: {shared_experts: moe_num_shared_experts else 2}

  dbrx:
    - *experts
    - defaults:
        num_key_value_heads: attn_config['kv_n_heads'] else 1
        ffn: ffn_config['ffn_hidden_size']
        experts: ffn_config['moe_num_experts']
        experts_a_token: ffn_config['moe_top_k']

  gpt_oss:
    [*windows, *mostly_windows, *experts, defaults: {sliding_window: 128, sliding_window_pattern: 2, head_dim: 64}]

  minimax_m2:
    - *experts
    - defaults: {head_dim: 128}
      refused:
        lightning attention ('attn_type_list') is not modelled: 0 in attn_type_list

  mimo_v2_flash:
    - *windows
    - *experts
    - *deepseek_experts
    - defaults:
        sliding_window: 128
        slides: hybrid_layer_pattern[i] else i > 0 and (i + 1) % 6 != 0
        first_k_dense_replace: 0 if len(moe_layer_freq) else 1
      model:
        value_size: v_head_dim
        pattern:
          window: (sliding_window else attention_chunk_size) if windowed
          heads: swa_num_attention_heads if windowed
          kv_heads: (swa_num_key_value_heads else 2 * num_key_value_heads) if windowed
          head_size: swa_head_dim if windowed
          value_size: swa_v_head_dim if windowed

  nemotron: [*ungated, defaults: {head_dim: kv_channels}]
  # A layer is one block alone: Mamba (M), attention (*), dense (-) or experts (E).
  nemotron_h:
    - *ungated
    - defaults:
        blocks: layers_block_type else hybrid_override_pattern
        layers: len(blocks) else num_hidden_layers
        mamba: blocks[i] in ['M', 'mamba', 'linear_attention']
        attends: blocks[i] in ['*', 'attention', 'full_attention']
        routed: blocks[i] in ['E', 'moe']
        dense: blocks[i] in ['-', 'mlp']
        has_experts: "'E' in blocks or 'moe' in blocks"
        head_dim: attention_head_dim else 128
      model:
        experts: n_routed_experts if has_experts
        experts_per_token: num_experts_per_tok if has_experts
        expert_ffn: moe_intermediate_size if has_experts
        shared_ffn: moe_shared_expert_intermediate_size if has_experts and n_shared_experts != 0
        pattern:
          mixer: "'mamba' if mamba else 'attention' if attends else 'none'"
          feed_forward: "'experts' if routed else 'dense' if dense else 'none'"
          heads: (mamba_num_heads else 128) if mamba
          head_size: (mamba_head_dim else 64) if mamba
          kv_heads: (n_groups else mamba_n_groups else mamba_num_groups else 8) if mamba
          state_size: (ssm_state_size else mamba_state_dim else 128) if mamba
      refused:
        this configuration has no 'hybrid_override_pattern': not blocks
      refused_layers:
        this family has no such kind of layer: blocks[i] if not (mamba or attends or routed or dense)
  # From its own source. A width is two thirds of `ffn_mult` × `hidden_size`, rounded up to 256.
  nemotron-nas:
    - defaults:
        attention: block_configs[i]['attention']
        block: block_configs[i]['ffn']
        ffn: intermediate_size else 4 * hidden
      model:
        pattern:
          mixer: "'none' if attention['no_op']"
          feed_forward: "'none' if block['no_op']"
          kv_heads: heads / attention['n_heads_in_group'] if not attention['no_op']
          window: attention['window_length'] if not attention['no_op']
          ffn: (2 * block['ffn_mult'] * hidden / 3 + 255) / 256 * 256 if not block['no_op']
      refused:
        this configuration's 'block_configs' has not one item for each layer:
          len(block_configs) != layers
      refused_layers:
        blocks with 'replace_with_linear' are not modelled:
          attention['replace_with_linear'] or block['replace_with_linear']

  gpt2: [*tied, *ungated]
  gptj: [*ungated]
  gpt_neox: [*ungated]
  bloom: [*tied, *ungated]
  starcoder2: [*tied, *ungated, *windows]
  gpt_bigcode: [*tied, *ungated, defaults: {multi_query: true, num_key_value_heads: 1 if multi_query}]
  falcon:
    - *tied
    - *ungated
    - defaults:
        multi_query: true
        num_key_value_heads: 1 if multi_query and not new_decoder_architecture else num_kv_heads
  opt:
    - *tied
    - *ungated
    - refused:
        narrower embeddings ('word_embed_proj_dim') are not modelled: word_embed_proj_dim < hidden
  mpt:
    - *tied
    - *ungated
    - defaults:
        ffn: ffn_config['ffn_hidden_size'] else (expansion_ratio else 4) * hidden
        num_key_value_heads:
          1 if attn_config['attn_type'] == 'multiquery_attention' else
          attn_config['kv_n_heads'] if attn_config['attn_type'] == 'grouped_query_attention'
      refused:
        this 'ffn_type' is not modelled: ffn_config['ffn_type'] if ffn_config['ffn_type'] != 'mptmlp'

# A key that no formula has read refuses the file, if it is on and its name tells of a shape.
shape_keys:
  ["*expert*", "*moe*", "*layer*", "*head*", "*dim*", "*_size", "*window*", "*_rank", "*mamba*",
   "*ssm*", "*block*", "*sparse*", "*linear*", "*hidden*", "*ffn*", "*mlp*", "*index*", "*hybrid*",
   "*latent*", "*shared*", "*_mult", "*_ratio*", "*attn_type*", "*gate*", "*kv*", "*cross_attention*"]
any_key: ["*"]
harmless:
  # Files, tokens and generation.
  [architectures, auto_map, "_*", transformers_version, "*dtype", "*cache*", quantization_config,
   "*_token_id*", "*_token_index", "ignore*_index", "*ngram_size", "output_*", pruned_heads,
   # Other modalities, and modules of prediction, which are left out.
   text_config, "vision_*", "audio_*", "image_*", "video_*", "mm_*", "*projector*", spatial_merge_size,
   "*mtp*", "*nextn*", vocab_size_per_layer_input,
   # Too small to count.
   "*norm*", "*_ln*", "*eps*", "*bias*", "*drop*", "*rope*", "*rotary*", "*position*", "*conv_kernel*",
   # They change the numbers, and not the work.
   "*_act", "*activation*", "*scal*", "*loss*", "initializer_*", "time_step_*", moe_capacity, moe_gate,
   moe_use_aux_free, moe_shared_expert_overlap, use_mamba_kernels, chunk_size, ep_size, layer_switch,
   # They repeat other keys, or the family.
   sliding_window_size, max_window_layers, use_sliding_window, order_of_interleaved_layers, kv_channels,
   attention_head_dim, use_parallel_block, mlp_type,
   # Every family reads them.
   num_key_value_heads, head_dim, tie_word_embeddings]
