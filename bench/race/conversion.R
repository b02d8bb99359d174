# Prints the calls a second of a two-arm conversion test in rjags, in process:
# compilation and 4 x 1,000 draws, with no warm-up and no summary.
suppressMessages(library(rjags))
model <- "model {
  for (k in 1:2) {
    rate[k] ~ dbeta(1, 1)
    successes[k] ~ dbin(rate[k], trials[k])
  }
  lift <- rate[2] / rate[1] - 1
}"
data <- list(trials = c(1000, 1000), successes = c(100, 124))

test <- function() {
  text <- textConnection(model)
  on.exit(close(text))
  chains <- rjags::jags.model(
    text, data,
    n.chains = 4, n.adapt = 0, quiet = TRUE
  )
  rjags::adapt(chains, 0, end.adaptation = TRUE)
  rjags::jags.samples(chains, c("rate", "lift"), 1000, progress.bar = "none")
}

calls <- 300
invisible(test())
cat(calls / system.time(for (i in seq_len(calls)) test())[["elapsed"]], "\n")
