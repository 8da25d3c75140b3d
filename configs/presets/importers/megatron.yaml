# How Megatron's arguments become a scenario. docs/architecture.md describes the form.
# Published: names and defaults are those of megatron/training/arguments.py. A log holds each argument
# as Megatron has settled it, and `defaults` settles a command line's in the same way.

hint: give the whole log or launch script of a decoder's training

# Numbers that follow these words anywhere in the file.
labels:
  "dummy tokens (new size:": padded_vocab_size

# Flags of sbatch, srun, mpirun and torchrun, as patterns.
counts:
  "-N|--nodes": nodes
  "--nnodes": nnodes
  "--gres|--gpus-per-node": gpus_per_node
  "--ntasks-per-node|-npernode": ntasks_per_node
  "-n|-np|--ntasks": ntasks
  "-G|--gpus": gpus

defaults:
  # The launcher's.
  node_gpus: 8
  nnodes: num_nodes else nodes
  workers: nproc_per_node if not (nproc_per_node in ['gpu', 'auto']) else num_gpus
  local_gpus: workers else (ntasks_per_node if ntasks_per_node > 1) else gpus_per_node
  launched:
    world_size else (ntasks if not workers and ntasks > (nnodes else 1)) else
    (nnodes else 1) * local_gpus else gpus else nnodes * node_gpus
  world: launched else (replica if replica > expert_replica else expert_replica)

  # The layout.
  tensor: tensor_model_parallel_size else model_parallel_size else 1
  pipeline: pipeline_model_parallel_size else 1
  context: context_parallel_size else 1
  expert: (expert_model_parallel_size if experts) else 1
  expert_tensor_parallel_size: tensor
  replica: tensor * context * pipeline
  expert_replica: expert_tensor_parallel_size * expert * pipeline
  data: world / replica
  replicas: data * context
  global_batch_size: micro_batch_size * data
  splits_sequences: sequence_parallel and tensor > 1

  # The pipeline's chunks. The embedding and the loss may each count as a layer.
  embedding: 1 if account_for_embedding_in_pipeline_split else 0
  loss: 1 if account_for_loss_in_pipeline_split else 0
  slots: layers + embedding + loss
  virtual_pipeline_model_parallel_size:
    num_virtual_stages_per_pipeline_rank else slots / pipeline / num_layers_per_virtual_pipeline_stage
  interleave: virtual_pipeline_model_parallel_size else 1
  chunk: slots / pipeline / interleave
  first: decoder_first_pipeline_num_layers
  last: decoder_last_pipeline_num_layers
  middle_stages: pipeline - (1 if first + 1 else 0) - (1 if last + 1 else 0)
  middle: (layers - (first else 0) - (last else 0)) / middle_stages else 0
  uneven_stages:
    "[(first else middle) / interleave] + [middle / interleave] * (pipeline - 2) + [(last else
    middle) / interleave]"

  # The model.
  layers: num_layers else encoder_num_layers else len(blocks)
  seq_length: encoder_seq_length
  ffn_hidden_size: hidden_size * 8 / 3 / 64 * 64 if swiglu else 4 * hidden_size
  hidden_dropout: 0.1
  attention_dropout: 0.1
  experts: num_experts if 1 < num_experts
  moe_router_topk: 2
  moe_layer_freq: 1
  latent: multi_latent_attention
  sparse: experimental_attention_variant == 'dsa'
  delta_rule: experimental_attention_variant == 'gated_delta_net'
  known_vocabulary: padded_vocab_size else (vocab_size + padding - 1) / padding * padding
  padding: (make_vocab_size_divisible_by else 128) * tensor
  # Guessed: the commonest tokenizer of each type.
  tokenizer_type: "'GPT2BPETokenizer'"
  usual_vocabulary:
    50257 if 'GPT2' in tokenizer_type else
    32000 if 'SentencePiece' in tokenizer_type or 'Llama2' in tokenizer_type or
    'Mixtral' in tokenizer_type else
    131072 if 'TikToken' in tokenizer_type else 129280 if 'DeepSeekV3' in tokenizer_type else 128256
  vocabulary: known_vocabulary else (usual_vocabulary + padding - 1) / padding * padding

  # Layer i. A hybrid's is one block alone: Mamba (M), attention (*), dense (-) or experts (E).
  blocks: hybrid_layer_pattern else hybrid_override_pattern
  mamba: blocks[i] == 'M'
  linear: delta_rule and (linear_attention_freq[i] else (i + 1) % linear_attention_freq != 0)
  attends: blocks[i] == '*' if blocks else not linear
  routed: moe_layer_freq[i] else i % moe_layer_freq == 0
  slides: window_attn_skip_freq[i] else (i + 1) % window_attn_skip_freq != 0
  mamba_head_dim: 64

  # The step. Logs from before Transformer Engine have no `transformer_impl`.
  stored: "'bf16' if bf16 else 'fp16' if fp16 else 'fp32'"
  fp8: fp8_format else fp8_hybrid or fp8_e4m3
  accumulate_allreduce_grads_in_fp32: bf16 and not grad_reduce_in_bf16 and main_grads_dtype != 'bf16'
  transformer_impl:
    "'local' if world_size or checkpoint_activations or deepspeed else 'transformer_engine'"
  fuses_attention:
    transformer_impl == 'transformer_engine' and stored != 'fp32' and
    not ('unfused' in attention_backend or 'local' in attention_backend)
  recomputes_all: recompute_granularity == 'full' or checkpoint_activations
  recomputed: recompute_num_layers if recompute_method == 'block' and recompute_num_layers < chunk
  own_fsdp: use_megatron_fsdp or use_custom_fsdp
  zero:
    3 if use_torch_fsdp2 or own_fsdp and data_parallel_sharding_strategy == 'optim_grads_params' else
    2 if own_fsdp and data_parallel_sharding_strategy == 'optim_grads' else
    1 if use_distributed_optimizer else (zero_stage else 1) if deepspeed else 0
  overlaps_data: overlap_grad_reduce or zero > 1
  overlap_p2p_comm: interleave > 1 and not no_overlap_p2p_communication and not world_size
  bucket: ddp_bucket_size else 1000000 * (replicas if replicas > 40 else 40)
  passes_ring: not cp_comm_type or 'p2p' in cp_comm_type
  moe_token_dispatcher_type: "'allgather'"

scenario:
  cluster:
    nodes: (world + node_gpus - 1) / node_gpus
    node: node else 'dgx-h100'
    network:
      type: "'rail_optimized'"
      bandwidth: bandwidth
      latency: latency
    routing: "'adaptive'"
  training:
    model:
      layers: layers
      hidden: hidden_size
      heads: num_attention_heads
      kv_heads:
        ((num_query_groups else 1) if group_query_attention else num_key_value_heads) if not latent
      head_size: (qk_head_dim else 128) if latent else kv_channels
      value_size: (v_head_dim else 128) if latent
      latent_attention:
        query: (q_lora_rank else 0) if latent
        key_value: (kv_lora_rank else 32) if latent
        rope: (qk_pos_emb_head_dim else 64) if latent
      sparse_attention:
        heads: dsa_indexer_n_heads if sparse
        head_size: dsa_indexer_head_dim if sparse
        keys: dsa_indexer_topk if sparse
      ffn: ffn_hidden_size
      gated: swiglu or quick_geglu or glu_activation
      dropout: hidden_dropout > 0 or attention_dropout > 0
      vocabulary: vocabulary
      tied_embeddings: not untie_embeddings_and_output_weights
      experts: experts
      experts_per_token: moe_router_topk if experts
      expert_ffn: moe_ffn_hidden_size if experts
      shared_ffn: moe_shared_expert_intermediate_size if experts
      nodes_per_token: moe_router_group_topk if experts and moe_router_num_groups > 1
      mtp_layers: mtp_num_layers
      pattern:
        mixer: "'mamba' if mamba else 'linear' if linear else 'none' if not attends"
        feed_forward:
          "'experts' if blocks[i] == 'E' else 'dense' if blocks[i] == '-' else 'none' if blocks else
          'dense' if experts and not routed"
        heads:
          (mamba_num_heads else 2 * hidden_size / mamba_head_dim) if mamba else
          (linear_num_value_heads else 32) if linear
        head_size: mamba_head_dim if mamba else (linear_value_head_dim else 128) if linear
        kv_heads: (mamba_num_groups else 8) if mamba else (linear_num_key_heads else 16) if linear
        state_size: (mamba_state_dim else 128) if mamba else (linear_key_head_dim else 128) if linear
        window: window_size[0] + 1 if attends and slides and window_size[0] > 0
        output_gate: true if attends and attention_output_gate
    framework:
      like: "'megatron'"
      fused_loss: cross_entropy_loss_fusion or linear_cross_entropy_loss_fusion
      fsdp2: true if use_torch_fsdp2
      # The argument outlived its effect, which ended at about the time that sequence parallelism came.
      splits_sends:
        true if scatter_gather_tensors_in_pipeline and (sequence_parallel else 'absent') == 'absent'
    sequence_length: seq_length
    global_batch: global_batch_size
    micro_batch: micro_batch_size
    parallelism:
      tensor: tensor
      context: context
      pipeline: pipeline
      data: data
      expert: expert if experts
      expert_tensor: expert_tensor_parallel_size if experts
      order: "['tensor', 'context', 'pipeline', 'data'] if use_tp_pp_dp_mapping"
    interleave: interleave if pipeline > 1 and interleave > 1
    stage_layers:
      (uneven_stages * interleave if first + 1 or last + 1 else
      [chunk - embedding] + [chunk] * (pipeline * interleave - 2) + [chunk - loss] if embedding or loss)
      if pipeline > 1
    dtype: "'fp8' if fp8 else stored"
    gradient_dtype: "'fp32' if accumulate_allreduce_grads_in_fp32 else stored"
    recompute:
      "'full' if recomputes_all and not (2 * recomputed < chunk) else
      'selective' if recompute_granularity == 'selective' or recompute_activations else 'none'"
    sequence_parallel: true if splits_sequences
    flash_attention: use_flash_attn or use_flash_attn_v2 or fuses_attention
    sharding:
      ('fsdp' if zero == 3 else 'zero2' if zero == 2 else 'zero1' if zero else 'none') if replicas > 1
    bucket_size:
      bucket * (4 if accumulate_allreduce_grads_in_fp32 else 2) if replicas > 1 and
      overlap_grad_reduce and zero < 2
    ring_attention: passes_ring if context > 1
    expert_dispatch: ('deepep' if moe_token_dispatcher_type == 'flex' else 'all_to_all') if expert > 1
    expert_capacity: moe_expert_capacity_factor if experts and moe_pad_expert_input_to_capacity
    overlap:
      tensor: (tp_comm_overlap or false) if splits_sequences
      expert: (overlap_moe_expert_parallel_comm or false) if expert > 1
      data: overlaps_data if replicas > 1
      pipeline: (overlap_p2p_comm or false) if pipeline > 1

refused:
  this file has no 'num_layers', neither among a log's arguments nor as a flag of the launch: not layers
  this file has no 'hidden_size': not hidden_size
  this file has no 'num_attention_heads': not num_attention_heads
  this file has no 'seq_length': not seq_length
  this file has no 'micro_batch_size': not micro_batch_size
  the GPUs are no multiple of tensor × context × pipeline: world if world % replica != 0
  "--node, such as '{gpu: h100, gpus: 4}', must have as many GPUs as the launch has on each node":
    local_gpus if nnodes > 1 and local_gpus != node_gpus
  only running the script would tell these arguments: arguments
  the arguments stand in another file: yaml_cfg
  encoders, as in BERT and T5, are not modelled:
    decoder_seq_length or decoder_num_layers or 'Bert' in tokenizer_type
  Megatron-DeepSpeed's experts are not read: num_experts[0] > 1 or deepspeed and experts
  this 'experimental_attention_variant' is not modelled:
    experimental_attention_variant if not (sparse or delta_rule)
  experts in a latent space ('moe_latent_size') are not modelled: moe_latent_size > 0
  layers from 'heterogeneous_layers_config_path' are not read:
    heterogeneous_layers_config_path or heterogeneous_layers_config_encoded_json
  a hybrid needs a 'hybrid_override_pattern' of one letter for each layer:
    (blocks or is_hybrid_model or hybrid_attention_ratio) and len(blocks) != layers
  this 'moe_layer_freq' has not one item for each layer:
    len(moe_layer_freq) and len(moe_layer_freq) != layers
refused_layers:
  a hybrid's layer is M, *, - or E, and this is another: blocks[i] if not (blocks[i] in 'M*-E')

assumed:
  each node is a dgx-h100 (--node): not node
  the network is rail_optimized, with adaptive routing: true
  the job is the script's last launch, with no arguments, environment or sourced files: not world_size
  the job has all the GPUs of each node: not world_size and nnodes and not (local_gpus or gpus or ntasks > nnodes)
  the job has one node: not (world_size or ntasks or nnodes) and local_gpus
  the GPUs are the fewest that hold the layout, as no launcher counts them: world if not launched
  the vocabulary is its tokenizer's usual one, as the file does not give it:
    vocabulary if not known_vocabulary
  attention is Transformer Engine's fused kernel, which is Megatron's default:
    not world_size and fuses_attention and not (use_flash_attn or attention_backend)

left_out:
  DeepSpeed's own configuration and engine, but for its ZeRO stage: true if deepspeed
  the batch's ramp; the scenario has the full batch: rampup_batch_size or step_batch_size_schedule
  pipeline_model_parallel_layout; write it as 'stage_layers' and 'interleave':
    true if pipeline_model_parallel_layout
  that only some layers of a chunk are recomputed; 'recompute' is the nearer of all and none:
    recomputed if recomputes_all
  which modules are recomputed; 'selective' takes the attention and its up-projections:
    recompute_modules
  that weights are gathered before the forward pass, and not beside it:
    overlap_grad_reduce and zero == 1 and replicas > 1 and not overlap_param_gather
  that the optimizer's state is split over only some replicas: num_distributed_optimizer_instances > 1
  the all-gather of tokens to experts, for which all_to_all stands:
    expert > 1 and moe_token_dispatcher_type == 'allgather'
  the dropping of tokens without padding:
    experts and moe_expert_capacity_factor and not moe_pad_expert_input_to_capacity
  experts that run one by one, without moe_grouped_gemm: experts and not moe_grouped_gemm
  the all-to-alls of context parallelism: context > 1 and 'a2a' in cp_comm_type
  fp4, for which the stored type stands: fp4 or fp4_format
  an optimizer other than Adam: optimizer if optimizer != 'adam'
  CUDA graphs: enable_cuda_graph or external_cuda_graph or cuda_graph_impl and cuda_graph_impl != 'none'
  layers that are offloaded to the host: cpu_offloading_num_layers
  the precision of Adam's state: true if use_precision_aware_optimizer

# Arguments that are on and that no formula has read are listed as left out: all of a command line's,
# and these of a log's, which holds hundreds of defaults.
any_key: ["*"]
step_keys:
  [cpu_offload, cpu_optimizer, optimizer_cpu_offload, fine_grained_activation_offloading, offload,
   checkpoint_in_cpu, partition_activations, "distribute_*_activations", moe_layer_recompute,
   moe_shared_expert_overlap, moe_extended_tp, moe_use_upcycling, "fp8_param*", first_last_layers_bf16,
   fp32_residual_connection, defer_embedding_wgrad_compute, delay_wgrad_compute,
   standalone_embedding_stage,
   "hierarchical_context_*", hybrid_context_parallel, variable_seq_lengths, reset_attention_mask, sft,
   use_sharp, nccl_ub, nccl_communicator_config_path, ddp_num_buckets,
   use_layer_wise_distributed_optimizer,
   deterministic_mode, patch_zero_bubble, zero_bubble_v_schedule, enable_primus_turbo, spec,
   parallel_attention,
   "curriculum_learning*", random_ltd, mtp_use_repeated_layer, perform_rl_step]
harmless:
  # The launcher, data, checkpoints and logs.
  ["master_*", "rdzv*", "node_rank", max_restarts, standalone, tee, role, jobid, nodes, "gpus*", "ntasks*", "cpus*",
  "container*", mpi, wait, kill_on_bad_exit, output, export,
   "distributed_backend", "*timeout*",
   "*data*", "*_path", "*_file", "*_dir", split, "tokenizer*", "tiktoken*", num_workers, "*mmap*",
   "save*",
   load, "*_load", "no_load*", "no_save*", "*ckpt*", finetune, "log*", "*tensorboard*", "wandb*",
   "timing*", "profile*",
   "eval*", "exit*", "train_*", seed, use_mcore_models, "deepspeed_*",
   # They change the numbers, and not the work.
   "lr*", "*_lr", "adam_*", "*weight_decay*", clip_grad, "*loss_scale*", "init_*", "*_coeff",
   "fp8_amax*",
   moe_router_load_balancing_type, moe_router_score_function, moe_router_pre_softmax, "*scaling*",
   "mscale*",
   eod_mask_loss, calculate_per_token_loss,
   # Too small to count.
   "*norm*", "*_bias*", "*position*", "rotary_*", "*rope*", "use_rotary*", squared_relu]
