collsim_layer(sim PUBLIC collsim_topologies collsim_kernels Threads::Threads)
