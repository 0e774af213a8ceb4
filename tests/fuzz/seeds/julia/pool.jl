using Distributed #= a =#
n = parse(Int, get(ENV, "SLURM_CPUS_PER_TASK", "1"))
addprocs(n)
