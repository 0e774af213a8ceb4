using Distributed, .Local
import Base.Threads: @threads, nthreads
include(joinpath(@__DIR__, "a.jl"))
const n = haskey(ENV, "N") ? parse(Int, get(ENV, "N", ARGS[1])) : Sys.CPU_THREADS ÷ 2
g(x; k::Int = 2, r...) where {T} = addprocs(k)
function main(a, b...)
    global m = [i^2 for i in 1:n, j = (1, 2) if i > 1]
    try g(a; k = nthreads(), b...) catch e; error("$e $(a[end])") finally exit(0) end
    map(m) do (x, y)
        x' .* [1 -2; 3 4] |> z -> :z
    end
    @threads for i in m
        i == 'c' && continue
    end
end
mutable struct P{T <: Real} v::T end #= a #= b =# =#
main(1, `ls`, r"\d")
