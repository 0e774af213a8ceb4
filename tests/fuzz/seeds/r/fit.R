library(doParallel); source("a.R"); setwd(file.path("."))
opt <- parse_args(OptionParser(option_list = list(make_option(c("-w", "--workers"), default = 2L))))
n <- as.integer(Sys.getenv("N", commandArgs(TRUE)[1]))
if (is.na(n)) n <<- 2 else opt$n <- max(1, detectCores() * .5)
f <- function(x, n = 2, ...) { options(mc.cores = n); return(mclapply(1:x, \(i) i %*% i, ...)) }
tryCatch(f(3, opt[["workers"]]), error = function(e) stop("no"))
registerDoParallel(makeCluster(n)) -> `a b`
foreach(i = seq_len(9)) %dopar% switch(i, a = , b = quit(status = 1), r"(x)")
for (i in c(1, 2)) repeat break
future::plan(multisession, workers = 3) %>% lapply(f) |> stan(chains = 2, y ~ x)
