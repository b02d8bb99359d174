# A run's result, and its conversions.

new_fit <- function(run, summary) {
  chains <- length(run$received)
  # The summary of a long run whose chains differ in length stops a little short of the shortest.
  run$common <- min(run$received, as.double(run$summary$draws %||% Inf))
  length <- if (run$keep) run$common else 0
  batches <- cut_batches(run$batches, length)
  arrays <- sapply(unique(role_parts), simplify = FALSE, function(part) {
    gather_part(batches$common, length, chains, run$columns, part)
  })
  plan <- run$start$plan
  divergent <- run$divergent[run$divergent[, 2] <= run$common, , drop = FALSE]
  divergent <- divergent[order(divergent[, 1], divergent[, 2]), , drop = FALSE]
  about <- list(
    divergent = data.frame(chain = divergent[, 1], iteration = divergent[, 2]),
    seed = as.double(run$start$seed), chains = chains, plan = as_utf8(plan$steps),
    dims = lapply(by_name(plan$variables), `[[`, "dims")
  )
  state <- mget(c("request", "rule", "keep", "received", "common", "divergent", "checkpoints", "columns"), run)
  state$surplus <- batches$surplus
  structure(c(arrays, summary, about), state = state, class = "hastings_fit")
}

summary.hastings_fit <- function(object, ...) object$summary

as.array.hastings_fit <- function(x, ...) {
  if (length(x$draws) == 0) refuse("the fit holds no draws")
  x$draws
}

# The chains come one after another.
as.matrix.hastings_fit <- function(x, ...) {
  draws <- as.array(x)
  matrix(draws, ncol = dim(draws)[3], dimnames = list(NULL, dimnames(draws)$variable))
}

as.data.frame.hastings_fit <- function(x, ...) {
  size <- dim(as.array(x))
  chain <- rep(seq_len(size[2]), each = size[1])
  data.frame(.chain = chain, .iteration = seq_len(size[1]), as.matrix(x), check.names = FALSE)
}

fit_as_draws <- function(x, ...) posterior::as_draws_array(as.array(x))

fit_as_mcmc <- function(x, ...) coda::mcmc(as.matrix(x))

fit_as_mcmc_list <- function(x, ...) {
  draws <- as.array(x)
  thin <- max(1, decode("SampleRequest", attr(x, "state")$request)$thin)
  coda::mcmc.list(lapply(seq_len(x$chains), function(chain) {
    values <- matrix(draws[, chain, ], nrow(draws), dimnames = list(NULL, dimnames(draws)$variable))
    coda::mcmc(values, start = thin, thin = thin)
  }))
}

# What rjags users do first with a result, and coda does not convert for.
plot.hastings_fit <- function(x, ...) plot(fit_as_mcmc_list(x), ...)

window.hastings_fit <- function(x, ...) window(fit_as_mcmc_list(x), ...)

fit_hpd_interval <- function(obj, ...) coda::HPDinterval(fit_as_mcmc_list(obj), ...)
