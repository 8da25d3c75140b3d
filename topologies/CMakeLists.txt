collsim_layer(topologies PUBLIC Boost::headers fmt::fmt)
