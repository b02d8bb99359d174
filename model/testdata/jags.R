#!/usr/bin/env Rscript
# Writes jags.json: what JAGS makes of functions.bug, and of each model in
# posteriors/ with data simulated from that model. Run it from this folder.
suppressMessages({
  library(rjags)
  load.module("mix")
})

compile <- function(path, data, starts = list(), chains = 1) {
  inits <- lapply(seq_len(chains), function(k) c(starts, .RNG.name = "base::Mersenne-Twister", .RNG.seed = k))
  suppressWarnings(jags.model(path, data, inits, n.chains = chains, n.adapt = 2000, quiet = TRUE))
}

set.seed(1)
constants <- list(
  X = matrix(round(rnorm(24), 1), 12), w = c(1, 2, 0.5, 1.5), group = rep(1:4, 3),
  R = matrix(c(2, 0.5, 0.5, 1), 2), v = c(2, -1, 0.5), M = matrix(c(1, 4, 2, -1, 0.5, 3), 2)
)
used_by <- function(path) {
  code <- sub("#.*", "", readLines(path))
  Filter(length, sapply(names(constants), function(name) {
    if (any(grepl(paste0("\\b", name, "\\b"), code))) constants[[name]]
  }, simplify = FALSE))
}

posterior_of <- function(path) {
  data <- used_by(path)
  prior <- compile(path, data)
  data$y <- drop(signif(unclass(jags.samples(prior, "y", 1, progress.bar = "none")$y), 3))
  attributes(data$y) <- list(dim = dim(data$y))
  # The simulated unknowns are a valid start for the posterior.
  truth <- prior$state()[[1]]
  model <- compile(path, data, truth[names(truth) != "y"], chains = 4)
  unknowns <- setdiff(variable.names(model), names(data))
  draws <- coda.samples(model, unknowns, 100000, thin = 4, progress.bar = "none", na.rm = TRUE)
  moments <- posterior::summarise_draws(draws, "mean", "sd", "mcse_mean", "mcse_sd")
  moments <- moments[which(moments$sd > 0), ]
  list(data = data, moments = setNames(asplit(signif(unname(as.matrix(moments[-1])), 6), 1), moments$variable))
}

paths <- Sys.glob("posteriors/*.bug")
data <- c(used_by("functions.bug"), x = 0.7)
values <- as.vector(jags.samples(compile("functions.bug", data), "f", 1, progress.bar = "none")$f)
results <- list(
  functions = list(data = data, values = values),
  posteriors = setNames(lapply(paths, posterior_of), sub("\\.bug$", "", basename(paths)))
)
writeLines(jsonlite::toJSON(results, auto_unbox = TRUE, digits = NA, na = "null"), "jags.json")
