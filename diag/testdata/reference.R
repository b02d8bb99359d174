# Writes reference.json: small sets of draws, and what R makes of them.
# Run it in this folder: Rscript reference.R
suppressPackageStartupMessages(library(posterior))
set.seed(1)

autoregressive <- function(draws, chains, phi) {
  noise <- matrix(rnorm(draws * chains), draws)
  noise[1, ] <- noise[1, ] / sqrt(1 - phi^2)
  round(apply(noise, 2, stats::filter, phi, "recursive"), 4)
}
# Repeats the last draw at random, as Metropolis-Hastings does.
sticky <- function(x, acceptance) {
  apply(x, 2, function(chain) chain[1 + cumsum(runif(length(chain)) < acceptance & seq_along(chain) > 1)])
}
with_element <- function(x, value) replace(x, 7, value)

cases <- list(
  independent = autoregressive(100, 4, 0),
  correlated = autoregressive(300, 4, 0.9),
  antithetic = autoregressive(100, 4, -0.4),
  antithetic_capped = autoregressive(100, 4, -0.95),
  alternating = matrix(c(-1, 2), 40, 2),
  odd_length = autoregressive(101, 3, 0.5),
  one_chain = autoregressive(200, 1, 0.5),
  one_odd_chain = autoregressive(129, 1, 0.3),
  whole_words = autoregressive(256, 2, 0.7),
  ties = sticky(autoregressive(200, 4, 0.5), 0.3),
  counts = matrix(rpois(400, 3), 100),
  binary = matrix(rbinom(400, 1, 0.3), 100),
  balanced_binary = matrix(sample(rep(0:1, 100)), 50),
  rare_label = matrix(1 + rbinom(400, 1, 0.02), 100),
  heavy_tails = signif(exp(40 * autoregressive(150, 4, 0.3)), 5),
  different_means = sweep(autoregressive(100, 4, 0.2), 2, c(0, 0, 0, 3), "+"),
  different_scales = sweep(autoregressive(100, 4, 0.2), 2, c(1, 1, 1, 5), "*"),
  # Chains that never meet keep the autocorrelations positive at every lag.
  apart_and_long = sweep(round(autoregressive(2200, 2, 0.5), 1), 2, c(0, 30), "+"),
  one_stuck = cbind(autoregressive(100, 3, 0), 0.25),
  constant = matrix(2.5, 20, 4),
  constant_apart = matrix(c(1, 2, 4), 20, 3, byrow = TRUE),
  infinite = with_element(autoregressive(20, 2, 0), Inf),
  not_a_number = with_element(autoregressive(20, 2, 0), NaN)
)
for (n in c(1, 4:14, 17)) cases[[paste0("length_", n)]] <- autoregressive(n, 4, 0.3)

probabilities <- c(0, 0.025, 1 / 3, 0.5, 0.95, 1)
# Chains with no variance within them have an infinite R-hat, which rounding can leave near 1e16.
exact_rhat <- function(x) ifelse(rhat(x) > 1e15, Inf, rhat(x))
describe <- function(x) {
  # posterior ranks infinite draws. Here a draw that is not finite leaves every statistic undefined.
  defined <- function(statistic) if (all(is.finite(x))) suppressWarnings(statistic(x)) else NA
  list(
    Chains = lapply(seq_len(ncol(x)), function(k) I(sprintf("%.15g", x[, k]))),
    Expected = sprintf("%.17g", c(
      defined(mean), defined(sd), defined(mcse_mean), defined(mcse_sd),
      defined(exact_rhat), defined(ess_bulk), defined(ess_tail),
      sapply(probabilities, function(p) defined(function(x) quantile(x, p)))
    ))
  )
}
as_written <- function(x) matrix(as.numeric(sprintf("%.15g", x)), ncol = if (is.matrix(x)) ncol(x) else length(x))
as_lines <- function(case) {
  list(Chains = I(sapply(case$Chains, paste, collapse = " ")), Expected = paste(case$Expected, collapse = " "))
}

# The log likelihoods of a normal mean, far enough below 0 that their exponentials underflow.
y <- c(-1.2, 0.3, 0.8, 0.1, 5.5, -0.4)
mu <- mean(y) + as.vector(autoregressive(40, 3, 0.5)) / sqrt(length(y))
likelihood <- round(outer(mu, y, function(m, y) dnorm(y, m, log = TRUE)) - 800, 4)
penalties <- apply(likelihood, 2, var)
pointwise <- -2 * (log(colMeans(exp(likelihood + 800))) - 800 - penalties)
deviance <- -2 * rowSums(likelihood)

jsonlite::write_json(list(
  Posterior = as.character(packageVersion("posterior")),
  Cases = lapply(cases, function(x) as_lines(describe(as_written(x)))),
  Likelihood = paste(t(likelihood), collapse = " "),
  Criteria = list(
    MeanDeviance = mean(deviance), DIC = mean(deviance) + var(deviance) / 2, DICPenalty = var(deviance) / 2,
    WAIC = sum(pointwise), WAICPenalty = sum(penalties), WAICError = sqrt(length(y) * var(pointwise)),
    Influential = sum(penalties > 0.4)
  )
), "reference.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
