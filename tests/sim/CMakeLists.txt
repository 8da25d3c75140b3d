collsim_tests(sim collsim_configs)
