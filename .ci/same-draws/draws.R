# Prints the R package's draws as CSV. The data go in, and the draws come out, by R's own indices.
y <- outer(1:2, 1:3, function(i, j) 10 * i + j)
y[1, 3] <- NA
y[2, 1] <- 21.5
z <- outer(outer(100 * 1:2, 10 * 1:3, "+"), 1:4, "+")
z[1, 2, 3] <- z[2, 1, 4] <- NA

fit <- hastings::mcmc_sample("model.bug", list(y = y, z = z), monitor = c("sigma", "b", "y", "z"),
                             seed = 2^53 - 1, server = commandArgs(TRUE))
variables <- posterior::as_draws_rvars(fit)
table <- expand.grid(.iteration = seq_len(posterior::niterations(variables)), .chain = 1:4)
table$sigma <- as.vector(posterior::draws_of(variables$sigma))
for (name in c("b", "y", "z")) {
  values <- posterior::draws_of(variables[[name]])
  shape <- dim(values)[-1]
  indices <- apply(arrayInd(seq_len(prod(shape)), shape), 1, paste, collapse = ",")
  table[sprintf("%s[%s]", name, indices)] <- matrix(values, nrow(table))
}
cat(dQuote(names(table), FALSE), sep = ",")
cat("", do.call(paste, c(lapply(table, sprintf, fmt = "%.17g"), sep = ",")), sep = "\n")
